"""From a process's settings to what is plugged into its engine: storage, catalog, workers and embedder."""

from argparse import ArgumentParser
from functools import cache
from pathlib import Path

from idiomary.neural.embedder import Embedder
from idiomary.serving import metrics
from idiomary.serving.backends.outages import Breaker
from idiomary.serving.backends.ray_relay import RayRelay
from idiomary.serving.backends.remote_embedder import RemoteEmbedder
from idiomary.serving.backends.wrapped_catalog import WrappedCatalog
from idiomary.serving.process import Process
from idiomary.serving.settings import positive
from idiomary.store.catalog import Catalog
from idiomary.store.index import StoredIndex
from idiomary.store.opening import open_index


def add_flags(parser: ArgumentParser) -> None:
    """Add the flags of the services that have an engine."""
    add = parser.add_argument
    add("--embedder", metavar="HOST:PORT", help="the embedders; without it, embed in process")
    add("--ray", metavar="local|ADDRESS", help="spread work over a private Ray, or over an existing cluster")
    add("--ray-workers", type=positive, metavar="N", help="of a private Ray (default: one for each core)")
    add("--elasticsearch", metavar="URL", help="keep the catalog in Elasticsearch or OpenSearch")
    add("--elasticsearch-prefix", default="idiomary", metavar="NAME", help="begins the names of its indices")
    add("--elasticsearch-username", metavar="NAME", help="for basic authentication")
    add("--elasticsearch-password", metavar="TEXT", help="for basic authentication")
    add("--elasticsearch-api-key", metavar="KEY", help="in place of a username and a password")
    add("--elasticsearch-ca", type=Path, metavar="FILE", help="the authority behind its certificate")


def directory(process: Process, *, for_queries: bool = False) -> StoredIndex:
    """Unlike changes, queries can do without the catalog, so they do not wait for one that is down."""
    options = process.options
    # Other processes may be slower to learn of a new snapshot, and need the old one's segments for a while.
    shared = process.name != "all" or bool(options.ray or options.matcher)
    return open_index(
        options.index,
        cache=options.cache,
        cache_bytes=options.cache_megabytes << 20,
        catalog=_catalog(process, for_queries),
        shared=shared,
        detached=True,
    )


@cache
def executor(process: Process) -> RayRelay | None:
    """The services of one process share it."""
    options = process.options
    return process.cleanup.enter_context(RayRelay(options.ray, options.ray_workers)) if options.ray else None


def embedder(process: Process) -> Embedder | None:
    return RemoteEmbedder(process.peer(process.options.embedder)) if process.options.embedder else None


def _catalog(process: Process, for_queries: bool) -> Catalog | None:
    options = process.options
    if not getattr(options, "elasticsearch", None):
        return None
    from idiomary.store.elasticsearch import ElasticsearchCatalog

    catalog = ElasticsearchCatalog(
        options.elasticsearch,
        prefix=options.elasticsearch_prefix,
        username=options.elasticsearch_username,
        password=options.elasticsearch_password,
        api_key=options.elasticsearch_api_key,
        ca_certs=options.elasticsearch_ca,
    )
    timed = WrappedCatalog(catalog, lambda: metrics.timing("catalog"))
    if not for_queries:
        return timed
    breaker = process.cleanup.enter_context(Breaker("elasticsearch", catalog.segments))
    return WrappedCatalog(timed, breaker.guarding)
