"""The four services as processes, with two matchers, on a real OpenSearch, Ray and S3 server."""

import secrets
import subprocess
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
from playwright.sync_api import expect
from servers import eventually, free_port, http
from web import tls_proxy

import idiomary
from tests.services.launching import replicas, until
from tests.services.workload import QUERIES, SNIPPET, load


def start_cluster(launch, index, engine_flags, root, folder):
    """Each process gets a cache of its own, as on a machine of its own."""

    def start(name, **flags):
        cache = folder / secrets.token_hex(4)
        return launch(name, index=index, cache=cache, service_token="service-0123456789abcdef", **flags)

    embedder, *matchers = map(start, ["embedder", "matcher", "matcher"])
    indexer = start("indexer", embedder=embedder.address, root=root, **engine_flags)
    searcher = start("searcher", embedder=embedder.address, matcher=replicas(*matchers), **engine_flags)
    client = idiomary.connect(searcher.address, indexer=indexer.address)
    services = [indexer, embedder, *matchers, searcher]
    return SimpleNamespace(client=client, services=services, searcher=searcher, matchers=matchers)


@pytest.fixture(scope="module")
def cluster(opensearch, launch_for_module, sources, tmp_path_factory):
    pytest.importorskip("ray")
    folder = tmp_path_factory.mktemp("cluster")
    flags = {
        "elasticsearch": opensearch,
        "elasticsearch_prefix": "services",
        "ray": "local",
        "ray_workers": 2,
    }
    cluster = start_cluster(
        launch_for_module, folder / "index", flags, tmp_path_factory.getbasetemp(), folder
    )
    cluster.client.index(sources)
    until(lambda: cluster.searcher.metric("idiomary_backend_up") == 2)
    return cluster


@pytest.mark.parametrize("query", QUERIES)
def test_answers_are_those_of_the_embedded_engine(query, cluster, embedded):
    assert QUERIES[query](cluster.client) == QUERIES[query](embedded)


def test_prometheus_scrapes_every_service(cluster, prometheus):
    until(
        lambda: (
            cluster.client.like(SNIPPET)
            and all(each.metric("idiomary_batch_size_count") for each in cluster.matchers)
        )
    )
    cluster.client.search(".split")
    cluster.client.mine(k=1)
    prometheus.scrape({service.monitor: {"test": "services"} for service in cluster.services})

    def series(name):
        return prometheus.query(f'{name}{{test="services"}}')

    eventually(lambda: len(series("idiomary_ready")) == 5)
    for name, count in {"rpc_seconds_count": 5, "queue_depth": 5, "batch_size_count": 4}.items():
        assert len({each["metric"]["instance"] for each in series(f"idiomary_{name}")}) == count
    stages = {each["metric"]["stage"] for each in series("idiomary_stage_seconds_count")}
    assert stages == {"queue", "work", "catalog", "embedder", "matcher", "workers"}
    assert any(float(each["value"][1]) > 0 for each in series("idiomary_index_age_seconds"))


def test_a_killed_ray_worker_costs_no_request(cluster, embedded):
    def kill_a_busy_worker():
        for child in psutil.Process(cluster.searcher.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if "".join(child.cmdline()).startswith("ray::_run"):
                    child.kill()
                    return True
        return False

    with load(lambda: cluster.client.mine(k=3), callers=2) as more:
        until(kill_a_busy_worker)
        answers = more(3)
    assert answers == [embedded.mine(k=3)] * len(answers)


def test_queries_see_one_whole_snapshot_while_the_index_changes(cluster, write):
    client = cluster.client

    def publish(version):
        """Each version makes each of 2 repositories call `tick` in 3 files, that many times in each."""
        code = "import clock\n" + "".join(
            f"def f{n}(a):\n    clock.tick(a, {version})\n" for n in range(version)
        )
        client.index(
            [write(dict.fromkeys(["a.py", "b.py", "c.py"], code), name) for name in ("east", "west")]
        )

    def seen():
        answer = client.search("clock.tick", method="neural")
        assert not answer.degraded
        return answer.total_uses / 6, {
            int(text[-2]) for idiom in answer.idioms if (text := idiom.code.strip())
        }

    publish(1)
    with load(seen) as more:
        for version in range(2, 6):
            publish(version)
            more(6)
            client.compact()
        answers = more()
    for name in ("east", "west"):
        client.remove(name)
    assert all({version} == shown for version, shown in answers)
    assert {version for version, _ in answers} >= {2, 3, 4, 5}


def test_the_portal_serves_the_cluster_behind_a_tls_proxy(cluster, launch, browser, authority, write):
    portal = launch("portal", listen=None, http="127.0.0.1:0", server=cluster.searcher.address)
    root = write({"bells.py": "import tower\n\ndef peal():\n    tower.ring(3)\n"}, "belfry")
    git = ["git", "-C", root, "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for step in ("init -q", "remote add origin https://github.com/acme/belfry", "add .", "commit -qm Start"):
        subprocess.run([*git, *step.split()], check=True)
    (indexed,) = (change.status for change in cluster.client.index(root).repositories)
    locations = {"/": [portal.logged("portal")["url"].removeprefix("http://")]}
    with tls_proxy(authority, free_port(), locations) as url:
        page = browser.new_page(base_url=url, ignore_https_errors=True)
        page.goto("/like")
        page.locator("textarea").fill("tower.ring(3)")
        page.keyboard.press("Control+Enter")  # a POST and a redirect, answered by the embedder and matchers
        page.locator(".place", has_text="bells.py").first.click()
        assert page.url.startswith(f"{url}/source?")
        link = f"https://github.com/acme/belfry/blob/{indexed.commit}/bells.py#L4"
        expect(page.get_by_role("link", name="Open at this commit")).to_have_attribute("href", link)
    cluster.client.remove(indexed.name)


def test_a_lost_catalog_costs_no_answer_and_is_rebuilt(cluster, opensearch, embedded):
    def documents():
        return http(f"{opensearch}/_cat/count/services-*?h=count").strip()

    http(f"{opensearch}/services-words-1", "DELETE")
    assert (cluster.client.uses("hasattr"), documents()) == (embedded.uses("hasattr"), "0")
    cluster.client.sync("json")
    assert int(documents()) >= cluster.client.status().segments > 0


def test_a_cluster_on_a_bucket_gives_the_same_answers(s3, launch, sources, embedded, tmp_path):
    client = start_cluster(launch, s3.location(), {}, sources[0].parent, tmp_path).client
    client.index(sources)
    assert [query(client) for query in QUERIES.values()] == [query(embedded) for query in QUERIES.values()]
