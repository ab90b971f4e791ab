"""What a real API server says of the manifests, and what it would let pass although it is wrong."""

import json
import re

import pytest
from deploy.manifests import SERVICES, behind, build, container, named, pods, ports, selected


@pytest.fixture(params=["cpu", "gpu"])
def objects(request):
    return build(f"overlays/{request.param}")


@pytest.fixture(scope="module")
def apply(kubectl):
    """A dry run in the real namespace. A Deployment that is not `restricted` draws only a warning."""

    def apply(objects, *options):
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        strictly = ["--validate=strict", "--warnings-as-errors", "--namespace=idiomary"]
        return kubectl("apply", *strictly, *options, "--filename=-", input=listed)

    made = apply([each for each in build("base") if each["kind"] in ("Namespace", "ServiceAccount")])
    assert not made.returncode, made.stderr
    return lambda objects: apply(objects, "--dry-run=server")


def bare(name, pod):
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, **pod["metadata"]},
        "spec": pod["spec"],
    }


@pytest.mark.parametrize("overlay", ["small", "cpu", "gpu"])
def test_the_api_server_accepts_everything(overlay, apply):
    objects = build(f"overlays/{overlay}")
    # It does not know KubeRay's kind, so it gets the pods that the operator would make.
    built_in = [each for each in objects if each["kind"] != "RayCluster"]
    built_in += [bare(name, pod) for name, pod in pods(objects).items() if name not in SERVICES]
    done = apply(built_in)
    assert not done.returncode, done.stderr
    assert len(done.stdout.splitlines()) == len(built_in)


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ('"readinessProbe"', '"readyProbe"', "unknown field"),
        ('"runAsUser": 10001', '"runAsUser": 0', "restricted"),
    ],
)
def test_the_api_server_is_strict(right, wrong, complaint, apply):
    matcher = json.dumps(named(build("base"), "Deployment")["matcher"])
    done = apply([json.loads(matcher.replace(right, wrong))])
    assert done.returncode
    assert complaint in done.stderr


def test_every_pod_has_probes_and_resources(objects):
    for pod in pods(objects).values():
        assert {"livenessProbe", "readinessProbe"} <= container(pod).keys()
        assert {"cpu", "memory"} <= container(pod)["resources"]["requests"].keys()
        assert "memory" in container(pod)["resources"]["limits"]


def test_budgets_scaling_and_scraping_aim_at_something(objects):
    budgets = named(objects, "PodDisruptionBudget").values()
    covered = [name for each in budgets for name in selected(objects, each["spec"]["selector"])]
    assert sorted(covered) == sorted(pods(objects).keys() - {"indexer", "ray-head"})

    target = named(objects, "HorizontalPodAutoscaler")["matcher"]["spec"]["scaleTargetRef"]
    assert (
        "replicas" not in named(objects, target["kind"])[target["name"]]["spec"]
    )  # or each apply would reset it

    monitor = named(build("monitoring"), "PodMonitor")["idiomary"]["spec"]
    assert selected(objects, monitor["selector"]) == set(SERVICES)
    assert all(monitor["podMetricsEndpoints"][0]["port"] in ports(pods(objects)[name]) for name in SERVICES)


def test_the_network_lets_in_exactly_the_calls_that_are_configured(objects):
    calls = {("ray-head", "embedder", 50053), ("ray-workers", "embedder", 50053)}  # on the indexer's behalf
    for name in SERVICES:
        settings = json.dumps(container(pods(objects)[name]))
        for service, port in re.findall(r"dns:///([\w-]+):(\d+)", settings):
            assert named(objects, "Service")[service]["spec"]["clusterIP"] == "None"
            calls.add((name, *behind(objects, service, int(port))))
        for port in re.findall(r"ray://ray-head-svc:(\d+)", settings):
            calls.add((name, "ray-head", int(port)))
        for port in re.findall(r"--owner-port=(\d+)", settings):
            calls.add((name, "ray-workers", int(port)))

    policies = [each["spec"] for each in named(objects, "NetworkPolicy").values()]
    assert any(
        each["podSelector"] == {} and each["policyTypes"] == ["Ingress", "Egress"] for each in policies
    )
    allowed = {
        (caller, callee, port)
        for policy in policies
        for callee in selected(objects, policy["podSelector"])
        for rule in policy.get("ingress", [])
        for port in ports(pods(objects)[callee]).values()
        if "ports" not in rule or {"port": port} in rule["ports"]
        for source in rule["from"]
        if "podSelector" in source
        for caller in selected(objects, source["podSelector"])
        if not (caller.startswith("ray-") and callee.startswith("ray-"))
    }
    assert allowed == calls


def test_the_small_overlay_has_one_volume_and_lets_clients_reach_each_service():
    objects = build("overlays/small")
    (workload,) = named(objects, "Deployment", "StatefulSet", "RayCluster").values()
    assert len(workload["spec"]["volumeClaimTemplates"]) == 1
    policies = named(objects, "NetworkPolicy")
    assert all(selected(objects, each["spec"]["podSelector"]) for each in policies.values())
    for name, service in named(objects, "Service").items():
        for port in service["spec"]["ports"]:
            _, target = behind(objects, name, port["port"])
            assert {"port": target} in policies["clients"]["spec"]["ingress"][0]["ports"]


def test_the_overlays_start_the_services_alike_but_for_the_device():
    """`test_services.py` can start only the CPU overlay."""

    def start(overlay, name):
        found = container(pods(build(f"overlays/{overlay}"))[name])
        return found["args"], found.get("envFrom"), {each["name"]: each["value"] for each in found["env"]}

    for name in SERVICES:
        (*cpu, on_cpu), (*gpu, on_gpu) = start("cpu", name), start("gpu", name)
        assert cpu == gpu
        extra = dict(on_gpu.items() - on_cpu.items())
        assert extra == ({"IDIOMARY_DEVICE": "cuda"} if name in ("embedder", "matcher") else {})
