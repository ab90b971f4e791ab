"""Ray keeps an owner running on each of its workers' nodes. They outlive the searchers, which share them."""

from importlib import import_module
from typing import Any

from idiomary.errors import Unavailable
from idiomary.serving.backends.ray_relay import RayRelay
from idiomary.serving.engines import warm_up
from idiomary.serving.sharding.connecting import OwnerAddress
from idiomary.serving.sharding.owner import Owner

_NAMESPACE = "idiomary"
_START_SECONDS = 60  # owners that start together are listed together, or the first would be dealt everything
_TASK_SECONDS = 120  # the task waits its turn behind those that index


class OwnerActor(Owner):
    def __init__(self, name: str, host: str, port: int) -> None:
        """It is ready, and so gets a share, only once its kernels are loaded."""
        warm_up("cpu")
        super().__init__(name, host, port)


def find_owners(ray: RayRelay, port: int) -> list[OwnerAddress]:
    """Start those that are missing, and list those that are ready."""
    (addresses,) = ray.map(_owners, [port], _TASK_SECONDS)
    return addresses


def _owners(port: int) -> list[OwnerAddress]:
    """This runs on a worker, since a searcher has no connection of its own to Ray."""
    ray: Any = import_module("ray")
    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    asked = [_actor(ray, node["NodeID"], node["NodeManagerAddress"], port).address.remote() for node in nodes]
    addresses, problem = [], "none has started yet"
    for answer in ray.wait(asked, num_returns=len(asked), timeout=_START_SECONDS)[0]:
        try:
            addresses.append(ray.get(answer))
        except ray.exceptions.RayError as error:
            problem = str(error).strip().splitlines()[-1]
    if not addresses:
        raise Unavailable(f"no owner answers: {problem}")
    return addresses


def _actor(ray: Any, node: str, host: str, port: int) -> Any:
    """It reserves no core, so indexing can use them all."""
    on_node = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=False)
    actor = ray.remote(num_cpus=0, max_restarts=-1, scheduling_strategy=on_node)(OwnerActor)
    named = actor.options(name=f"owner-{node}", namespace=_NAMESPACE, lifetime="detached", get_if_exists=True)
    return named.remote(node[:16], host, port)
