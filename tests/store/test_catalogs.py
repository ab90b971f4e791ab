"""One contract for both catalogs, and then what only a server can get wrong."""

import json
import secrets
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from servers import free_port, http

from idiomary import errors
from idiomary.engine.embedded import Engine
from idiomary.store.catalog import CatalogIncomplete, SqliteCatalog
from idiomary.store.opening import open_index

pytest.importorskip("elastic_transport")
from idiomary.store.elasticsearch import ElasticsearchCatalog


@pytest.fixture
def prefix():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def remote(opensearch, prefix):
    catalog = ElasticsearchCatalog(opensearch, prefix=prefix, timeout=60)
    yield catalog
    catalog.clear()
    catalog.close()


@pytest.fixture(params=["sqlite", "elasticsearch"])
def catalog(request, tmp_path):
    is_local = request.param == "sqlite"
    return SqliteCatalog(tmp_path / "catalog.sqlite") if is_local else request.getfixturevalue("remote")


def test_a_new_catalog_is_empty(catalog):
    catalog.retain([])
    catalog.clear()
    assert catalog.segments() == catalog.holding([], "load") == catalog.words([]) == set()


def test_words_are_found_in_the_segments_asked_about(catalog):
    catalog.add("a", ["load", "loads", "dump"])
    catalog.add("b", iter(["load", "lock"]))
    catalog.add("empty", [])
    catalog.add("a", ["load", "loads", "dump"])
    assert catalog.segments() == {"a", "b", "empty"}
    assert catalog.holding(["a", "b", "empty"], "load") == {"a", "b"}
    assert catalog.holding(["b"], "load") == {"b"}
    assert catalog.holding(["a", "b"], "loa") == catalog.holding(["a", "b"], "") == set()
    assert catalog.words(["a", "b"]) == {"dump", "load", "loads", "lock"}
    assert catalog.words(["b", "empty"]) == {"load", "lock"}


def test_words_are_taken_literally(catalog):
    words = {"Load", "load", "a_b", "axb", "größe", "读取", "𝑥y", "x" * 8_000, "x" * 40_000, "é" * 20_000}  # noqa: RUF001
    catalog.add("a", words)
    for text in [*words, "L", "a_", "a%", "a*", "a.", "读", "𝑥", "x" * 9_000, '"', "\\", "\0"]:  # noqa: RUF001
        assert catalog.holding(["a"], text) == ({"a"} if text in words else set())
    assert catalog.words(["a"]) == words


def test_no_list_is_cut_short(catalog):
    words = {f"{letter}{number}" for letter in "abc" for number in range(11_000)}
    catalog.add("a", words)
    assert catalog.words(["a"]) == words


@pytest.mark.parametrize("forget", [lambda each: each.retain(["b"]), lambda each: each.clear()])
def test_a_segment_that_is_not_entered_is_never_taken_for_empty(catalog, forget):
    catalog.add("a", ["load"])
    catalog.add("b", ["dump"])
    forget(catalog)
    with pytest.raises(CatalogIncomplete):
        catalog.holding(["a", "b"], "load")
    with pytest.raises(CatalogIncomplete):
        catalog.words(["a", "b"])
    catalog.add("a", ["other"])
    assert catalog.words(["a"]) == {"other"}


def test_retaining_keeps_what_is_named(catalog):
    for name in "abc":
        catalog.add(name, [name])
    catalog.retain(["a", "c", "unknown"])
    assert catalog.segments() == catalog.words(["a", "c"]) == {"a", "c"}


LOSSES = {
    "index": lambda index: http(f"{index}-1", "DELETE"),
    "alias": lambda index: http(f"{index}-1/_alias/*", "DELETE"),
    "document": lambda index: http(
        f"{index}/_delete_by_query?refresh=true&max_docs=1", "POST", {"query": {"match_all": {}}}
    ),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_changes_no_answer_and_the_next_writer_repairs_it(
    loss, remote, opensearch, prefix, write, tmp_path
):
    directory = open_index(tmp_path / "index", catalog=remote)
    for name in ("one", "two"):
        Engine(directory).index(source := write({"a.py": "sorted(a)\n"}, name), embeddings=False)
    names = set(directory.snapshot().by_name)
    LOSSES[loss](f"{opensearch}/{prefix}-words")
    assert remote.segments() < names
    assert Engine(directory).uses("sorted").total == 2
    assert Engine(directory).corpus().words() == {"sorted"}
    Engine(directory).index(source)
    assert remote.holding(names, "sorted") == names
    (index,) = json.loads(http(f"{opensearch}/{prefix}-words/_mapping")).values()
    assert index["mappings"]["properties"] == {"words": {"type": "keyword"}}


def test_with_the_server_down_nothing_is_answered_or_published(write, tmp_path):
    Engine(open_index(tmp_path / "index", shared=True)).index(write({"a.py": "len(a)\n"}), embeddings=False)
    down = ElasticsearchCatalog(f"http://user:hidden@127.0.0.1:{free_port()}")
    engine = Engine(open_index(tmp_path / "index", catalog=down))
    for action in (lambda: engine.uses("len"), lambda: engine.index(write({"b.py": "len(b)\n"}))):
        with pytest.raises(errors.Unavailable, match="cannot reach Elasticsearch") as raised:
            action()
        assert "hidden" not in str(raised.value)
    assert Engine(open_index(tmp_path / "index", shared=True)).uses("len").total == 1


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


def test_only_a_trusted_server_is_spoken_to(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")

    def received(**options):
        with ThreadPoolExecutor() as pool, socket.create_server(("127.0.0.1", 0)) as server:
            url = f"https://127.0.0.1:{server.getsockname()[1]}"
            pool.submit(ElasticsearchCatalog(url, timeout=60, **options).segments)
            with context.wrap_socket(server.accept()[0], server_side=True) as connection:
                return connection.recv(4096)

    assert received(ca_certs=tmp_path / "ca.pem").startswith(b"POST /idiomary-words/_search")
    with pytest.raises(OSError, match="UNKNOWN_CA"):
        received()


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
