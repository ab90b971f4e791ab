"""The catalog in Elasticsearch 8 or 9, or in OpenSearch.

Each segment is one document that lists its words, so it is entered whole or not at all. Every lookup also
returns the documents that it searched, and each must hold a marker among its words. So a lost index, shard or
document, or one that was copied without its words, shows as a missing segment and never as a missing word.
Requests are plain JSON on the official client's transport, since the client itself refuses OpenSearch.
"""

import re
import ssl
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from idiomary.errors import InvalidRequest, StorageError, Unavailable, needs_extra
from idiomary.store.catalog import CatalogIncomplete

with needs_extra("cluster"):
    from elastic_transport import Transport, TransportError
    from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config

MAX_SEGMENTS = 10_000  # the most hits that a search returns, and about 500 GB of source
_MAX_WORD = 8_000  # characters of up to four bytes, and a keyword holds 32,766 bytes
_WRITE_SECONDS = 60
# No name is spelt like this, and an index that maps `words` as text does not find it.
_MARKER = "<Entered>"
_MAPPING = {
    "dynamic": False,  # `long_words` is kept, but not indexed
    "properties": {"words": {"type": "keyword"}},
}


class ElasticsearchCatalog:
    def __init__(
        self,
        url: str,
        *,
        prefix: str = "idiomary",
        username: str | None = None,
        password: str | None = None,
        api_key: str | None = None,
        ca_certs: str | Path | None = None,
        timeout: float = 3,
    ) -> None:
        """`prefix` begins the index's name. `timeout` bounds a lookup, in seconds. Nothing is sent yet."""
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", prefix):
            raise InvalidRequest("an index prefix is made of lower-case letters, digits, '.', '_' and '-'")
        self._headers = {"accept": "application/json", "content-type": "application/json"}
        if api_key:
            self._headers["authorization"] = f"ApiKey {api_key}"
        elif username:
            self._headers["authorization"] = basic_auth_to_header((username, password or ""))
        try:
            node = url_to_node_config(url, use_default_ports_for_scheme=True)
        except ValueError:  # its message would repeat a password in the URL
            raise InvalidRequest("an Elasticsearch URL has the form https://HOST:PORT") from None
        try:
            node = node.replace(
                ssl_context=_trusting(ca_certs) if ca_certs else None, connections_per_node=32
            )
            self._transport = Transport([node], max_retries=2)
        except ValueError as error:
            raise InvalidRequest(f"cannot use these Elasticsearch settings: {error}") from error
        self._server = f"Elasticsearch at {node.host}:{node.port}"
        self._timeout = timeout
        # Writes go through an alias, which the server never makes up as it does a missing index.
        self._alias, self._index = f"{prefix}-words", f"{prefix}-words-1"

    def segments(self) -> set[str]:
        hits = self._search({"_source": False, "query": _marking(_MARKER, {"match_all": {}})})["hits"]["hits"]
        if not all(hit.get("matched_queries") for hit in hits):
            raise CatalogIncomplete(f"{self._server} holds segments whose words cannot be relied on")
        return {hit["_id"] for hit in hits}

    def add(self, segment: str, words: Iterable[str]) -> None:
        document: dict[str, list[str]] = {"words": [_MARKER], "long_words": []}
        for word in words:
            document["words" if len(word) <= _MAX_WORD else "long_words"].append(word)
        target = f"/{self._alias}/_doc/{segment}?require_alias=true&refresh=true"
        if self._request("PUT", target, document) is None:
            self._create()
            if self._request("PUT", target, document) is None:
                raise StorageError(f"{self._server} has no index {self._index}, and did not make one")

    def retain(self, segments: Collection[str]) -> None:
        if others := self.segments() - set(segments):
            target = f"/{self._alias}/_delete_by_query?refresh=true&conflicts=proceed"
            self._request("POST", target, {"query": {"ids": {"values": [*others]}}})

    def clear(self) -> None:
        # After a reindex, either name may be an alias of an index that is called something else.
        for index in self._request("GET", f"/{self._alias},{self._index}?ignore_unavailable=true") or ():
            self._request("DELETE", f"/{quote(index)}")

    def holding(self, segments: Collection[str], word: str) -> set[str]:
        if len(word) > _MAX_WORD:
            hits = self._look_up(segments, long_words=True)
            return {hit["_id"] for hit in hits if word in _long_words(hit)}
        hits = self._look_up(segments, word)
        return {hit["_id"] for hit in hits if hit.get("matched_queries") and word != _MARKER}

    def close(self) -> None:
        self._transport.close()

    def _look_up(self, segments: Collection[str], word: str = "", *, long_words: bool = False) -> list[Any]:
        """Every segment's document, marked if it holds `word`."""
        if not segments:
            return []
        body: dict[str, Any] = {
            "query": _marking(word, {"ids": {"values": [*segments]}}, {"term": {"words": _MARKER}}),
            # To return any field, the server must read the whole document.
            "_source": ["long_words"] if long_words else False,
        }
        hits: list[Any] = self._search(body)["hits"]["hits"]
        if len(hits) < len(set(segments)):
            raise CatalogIncomplete(f"{self._server} lacks some segments")
        return hits

    def _search(self, body: dict[str, Any]) -> Any:
        target = f"/{self._alias}/_search?allow_partial_search_results=false"
        found = self._request("POST", target, {"size": MAX_SEGMENTS, **body}, self._timeout)
        return found or {"hits": {"hits": []}}

    def _create(self) -> None:
        self.clear()  # an index that lost its alias cannot be trusted
        # Shards and replicas are left to the server, since serverless projects refuse those settings.
        self._request("PUT", f"/{self._index}", {"mappings": _MAPPING, "aliases": {self._alias: {}}})

    def _request(self, method: str, target: str, body: Any = None, timeout: float = _WRITE_SECONDS) -> Any:
        """The response, or None if the index is not there."""
        try:
            meta, response = self._transport.perform_request(
                method, target, body=body, headers=self._headers, request_timeout=timeout
            )
        except TransportError as error:
            raise Unavailable(f"cannot reach {self._server}: {error}") from error
        if meta.status < 300:
            return response
        if meta.status == 404:
            return None
        kind = Unavailable if meta.status == 429 or meta.status >= 500 else StorageError
        raise kind(f"{self._server} answered {meta.status}: {str(response)[:300]}")


def _marking(word: str, *filters: Any) -> Any:
    """A query for the documents that pass the filters. Those that hold `word` get `matched_queries`."""
    return {"bool": {"filter": filters, "should": {"term": {"words": {"value": word, "_name": "word"}}}}}


def _long_words(hit: Any) -> list[str]:
    return list(hit.get("_source", {}).get("long_words", ()))


def _trusting(authority: str | Path) -> ssl.SSLContext:
    """Verifies the server's name and its chain up to this authority, which is a file or a folder."""
    file, folder = (None, authority) if Path(authority).is_dir() else (authority, None)
    try:
        context = ssl.create_default_context(cafile=file, capath=folder)
    except OSError as error:
        raise InvalidRequest(f"cannot use the certificate authority at {authority}: {error}") from error
    # Strict checks, the default since Python 3.13, refuse the authority that Elasticsearch 8 generates,
    # because it has no `keyUsage` extension.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
