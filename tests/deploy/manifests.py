"""The objects in deploy/k8s, as kustomize builds them."""

import subprocess
from functools import cache
from pathlib import Path

import yaml
from servers import program

ROOT = Path(__file__).parents[2]
SERVICES = ["indexer", "embedder", "matcher", "searcher", "portal"]


@cache
def build(folder):
    built = subprocess.run([program("kustomize"), "build", ROOT / "deploy/k8s" / folder], capture_output=True)
    assert not built.returncode, built.stderr
    return list(yaml.safe_load_all(built.stdout))


def named(objects, *kinds):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] in kinds}


def pods(objects):
    """Every pod template, by the name of its service, or as `ray-head` and `ray-workers`."""
    found = {
        name: each["spec"]["template"] for name, each in named(objects, "Deployment", "StatefulSet").items()
    }
    for ray in (each["spec"] for each in named(objects, "RayCluster").values()):
        found["ray-head"] = ray["headGroupSpec"]["template"]
        found |= {f"ray-{group['groupName']}": group["template"] for group in ray["workerGroupSpecs"]}
    return found


def content(objects, given, reference):
    """What a secret or a ConfigMap holds. `given` has those that the operator makes, by name."""
    name = reference.get("secretName") or reference["name"]
    if name in given:
        return given[name]
    return {} if reference.get("optional") else named(objects, "ConfigMap")[name]["data"]


def environment(objects, given, pod):
    found = {}
    for source in container(pod).get("envFrom", []):
        found |= content(objects, given, *source.values())
    for each in container(pod)["env"]:
        secret = each.get("valueFrom", {}).get("secretKeyRef")
        found[each["name"]] = content(objects, given, secret)[secret["key"]] if secret else each["value"]
    return found


def mounted(objects, given, pod):
    """The files in each of a pod's mounts, by its path."""
    sources = {each["name"]: each.get("secret") or each.get("configMap") for each in pod["spec"]["volumes"]}
    return {
        mount["mountPath"]: content(objects, given, source) if (source := sources.get(mount["name"])) else {}
        for mount in container(pod)["volumeMounts"]
    }


def container(pod):
    (only,) = pod["spec"]["containers"]
    return only


def ports(pod):
    return {port["name"]: port["containerPort"] for port in container(pod).get("ports", [])}


def selected(objects, selector):
    """The names of the pods that a label selector picks."""
    allowed = {key: [value] for key, value in selector.get("matchLabels", {}).items()}
    for expression in selector.get("matchExpressions", []):
        assert expression["operator"] == "In"
        allowed[expression["key"]] = expression["values"]
    return {
        name
        for name, pod in pods(objects).items()
        if all(pod["metadata"]["labels"].get(key) in values for key, values in allowed.items())
    }


def behind(objects, service, port):
    """The pod, and its port, that a Service's name and port lead to."""
    spec = named(objects, "Service")[service]["spec"]
    (pod,) = selected(objects, {"matchLabels": spec["selector"]})
    (target,) = (each["targetPort"] for each in spec["ports"] if each["port"] == port)
    return pod, ports(pods(objects)[pod])[target]
