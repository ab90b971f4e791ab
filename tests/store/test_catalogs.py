"""The catalog's contract, and what a search server can get wrong."""

import datetime
import json
import secrets
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from servers import free_port, http

from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.store.catalog import CatalogIncomplete
from idiomary.store.opening import open_index

pytest.importorskip("elastic_transport")
from idiomary.store.elasticsearch import ElasticsearchCatalog


@pytest.fixture
def prefix():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def catalog(opensearch, prefix):
    catalog = ElasticsearchCatalog(opensearch, prefix=prefix, timeout=60)
    yield catalog
    catalog.clear()
    catalog.close()


def test_a_new_catalog_is_empty(catalog):
    catalog.retain([])
    catalog.clear()
    assert catalog.segments() == catalog.holding([], "load") == set()


def test_words_are_found_in_the_segments_asked_about(catalog):
    catalog.add("a", ["load", "loads", "dump"])
    catalog.add("b", iter(["load", "lock"]))
    catalog.add("empty", [])
    catalog.add("a", ["load", "loads", "dump"])
    assert catalog.segments() == {"a", "b", "empty"}
    assert catalog.holding(["a", "b", "empty"], "load") == {"a", "b"}
    assert catalog.holding(["b"], "load") == {"b"}
    assert catalog.holding(["a", "b"], "loa") == catalog.holding(["a", "b"], "") == set()


def test_words_are_taken_literally(catalog):
    words = {"Load", "load", "a_b", "axb", "größe", "读取", "𝑥y", "x" * 8_000, "x" * 40_000, "é" * 20_000}  # noqa: RUF001
    catalog.add("a", words)
    for text in [*words, "L", "a_", "a%", "a*", "a.", "读", "𝑥", "x" * 9_000, '"', "\\", "\0", "<Entered>"]:  # noqa: RUF001
        assert catalog.holding(["a"], text) == ({"a"} if text in words else set())


@pytest.mark.parametrize("forget", [lambda each: each.retain(["b"]), lambda each: each.clear()])
def test_a_segment_that_is_not_entered_is_never_taken_for_empty(catalog, forget):
    catalog.add("a", ["load"])
    catalog.add("b", ["dump"])
    forget(catalog)
    with pytest.raises(CatalogIncomplete):
        catalog.holding(["a", "b"], "load")
    catalog.add("a", ["other"])
    assert (catalog.holding(["a"], "other"), catalog.holding(["a"], "load")) == ({"a"}, set())


def test_retaining_keeps_what_is_named(catalog):
    for name in "abc":
        catalog.add(name, [name])
    catalog.retain(["a", "c", "unknown"])
    assert catalog.segments() == {"a", "c"}


LOSSES = {
    "index": lambda index: http(f"{index}-1", "DELETE"),
    "alias": lambda index: http(f"{index}-1/_alias/*", "DELETE"),
    "document": lambda index: http(
        f"{index}/_delete_by_query?refresh=true&max_docs=1", "POST", {"query": {"match_all": {}}}
    ),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_changes_no_answer_and_the_next_writer_repairs_it(
    loss, catalog, opensearch, prefix, write, tmp_path
):
    directory = open_index(tmp_path / "index", catalog=catalog)
    for name in ("one", "two"):
        Engine(directory).index(source := write({"a.py": "sorted(a)\n"}, name), embeddings=False)
    names = set(directory.snapshot().by_name)
    LOSSES[loss](f"{opensearch}/{prefix}-words")
    assert catalog.segments() < names
    assert Engine(directory).uses("sorted").total == 2
    assert Engine(directory).corpus().words() == {"sorted"}
    Engine(directory).index(source)
    assert catalog.holding(names, "sorted") == names
    (index,) = json.loads(http(f"{opensearch}/{prefix}-words/_mapping")).values()
    assert index["mappings"]["properties"] == {"words": {"type": "keyword"}}


KEYWORDS = {"dynamic": False, "properties": {"words": {"type": "keyword"}}}


def reindex(server, prefix, mappings):
    """Copy the catalog to a new index, as an operator does before an upgrade. Both names lead to the copy."""
    old, new = f"{prefix}-words-1", f"copy-of-{prefix}"
    http(f"{server}/{new}", "PUT", {"mappings": mappings})
    http(f"{server}/_reindex?refresh=true", "POST", {"source": {"index": old}, "dest": {"index": new}})
    aliases = [{"add": {"index": new, "alias": name}} for name in (old, f"{prefix}-words")]
    http(f"{server}/_aliases", "POST", {"actions": [{"remove_index": {"index": old}}, *aliases]})


def write_as_the_first_release(server, prefix, snapshot):
    """It left the words out of `_source`, and so out of any copy."""
    http(f"{server}/{prefix}-words-1", "DELETE")
    mappings = KEYWORDS | {"_source": {"excludes": ["words"]}}
    http(f"{server}/{prefix}-words-1", "PUT", {"mappings": mappings, "aliases": {f"{prefix}-words": {}}})
    for name, segment in snapshot.by_name.items():
        document = {"words": list(segment.words()), "long_words": []}
        http(f"{server}/{prefix}-words/_doc/{name}?refresh=true", "PUT", document)


@pytest.mark.parametrize("mappings", [None, KEYWORDS, {}], ids=["in place", "reindexed", "reindexed as text"])
@pytest.mark.parametrize("is_old", [False, True], ids=["new", "old"])
def test_a_reindex_changes_no_answer_and_the_next_writer_repairs_it(
    is_old, mappings, catalog, opensearch, prefix, write, tmp_path
):
    directory = open_index(tmp_path / "index", catalog=catalog)
    Engine(directory).index(source := write({"a.py": "ValueError(a)\n"}), embeddings=False)
    names = set(directory.snapshot().by_name)
    if is_old:
        write_as_the_first_release(opensearch, prefix, directory.snapshot())
    if mappings is not None:
        reindex(opensearch, prefix, mappings)
    if not is_old and mappings != {}:  # this one needs no repair
        assert catalog.holding(names, "ValueError") == names
    assert Engine(directory).uses("ValueError").total == 1
    assert Engine(directory).corpus().words() == {"ValueError"}
    Engine(directory).index(source)
    assert catalog.holding(names, "ValueError") == names
    (index,) = json.loads(http(f"{opensearch}/{prefix}-words")).values()
    assert "_source" not in index["mappings"]


def test_the_index_is_made_with_nothing_that_a_serverless_project_refuses(catalog, monkeypatch):
    sent, send = [], catalog._request
    monkeypatch.setattr(catalog, "_request", lambda *request: sent.append(request) or send(*request))
    catalog.add("a", ["load"])
    (body,) = (request[2] for request in sent if request[0] == "PUT" and request[1].endswith("-words-1"))
    assert (body.keys(), body["mappings"]) == ({"mappings", "aliases"}, KEYWORDS)


def test_with_the_server_down_queries_are_answered_and_nothing_is_published(write, tmp_path):
    Engine(open_index(tmp_path / "index", shared=True)).index(write({"a.py": "len(a)\n"}), embeddings=False)
    down = ElasticsearchCatalog(f"http://user:hidden@127.0.0.1:{free_port()}")
    engine = Engine(open_index(tmp_path / "index", catalog=down))
    with pytest.raises(errors.Unavailable, match="cannot reach Elasticsearch") as raised:
        engine.index(write({"b.py": "len(b)\n"}))
    assert "hidden" not in str(raised.value)
    assert (engine.uses("len").total, engine.corpus().words()) == (1, {"len"})


@pytest.mark.parametrize(
    ("credentials", "header"),
    [
        ({"username": "a", "password": "b"}, b"authorization: basic ytpi"),
        ({"api_key": "k"}, b"authorization: apikey k"),
    ],
)
def test_a_silent_server_gets_the_credentials_and_is_given_up(credentials, header):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(errors.Unavailable):
            ElasticsearchCatalog(url, timeout=0.2, **credentials).holding(["a"], "load")
        with silent.accept()[0] as connection:
            assert header in connection.recv(4096).lower()


def authority_without_key_usage():
    """Like the one that Elasticsearch 8 generates when it first starts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=HTTP CA"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return trustme.CA.from_pem(certificate.public_bytes(pem), secret)


@pytest.mark.parametrize("make_authority", [trustme.CA, authority_without_key_usage])
def test_only_a_trusted_server_is_spoken_to(make_authority, tmp_path, monkeypatch):
    def strict_as_in_python_3_13(*arguments, make=ssl.create_default_context, **options):
        context = make(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", strict_as_in_python_3_13)
    authority = make_authority()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")

    def received(host, **options):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(host).configure_cert(context)
        with ThreadPoolExecutor() as pool, socket.create_server(("127.0.0.1", 0)) as server:
            url = f"https://127.0.0.1:{server.getsockname()[1]}"
            pool.submit(ElasticsearchCatalog(url, timeout=60, **options).segments)
            with context.wrap_socket(server.accept()[0], server_side=True) as connection:
                return connection.recv(4096)

    assert received("127.0.0.1", ca_certs=tmp_path / "ca.pem").startswith(b"POST /idiomary-words/_search")
    with pytest.raises(OSError, match="BAD_CERTIFICATE"):
        received("other.test", ca_certs=tmp_path / "ca.pem")
    for options in ({}, {"ca_certs": tmp_path / "other.pem"}):
        with pytest.raises(OSError, match="UNKNOWN_CA"):
            received("127.0.0.1", **options)


@pytest.mark.parametrize(
    ("url", "options"),
    [
        ("127.0.0.1", {}),
        ("http://127.0.0.1:1", {"prefix": "*"}),
        ("http://127.0.0.1:1", {"ca_certs": "ca.pem"}),
        ("https://127.0.0.1:1", {"ca_certs": "absent.pem"}),
    ],
)
def test_bad_settings_are_named(url, options):
    with pytest.raises(errors.InvalidRequest):
        ElasticsearchCatalog(url, **options)
