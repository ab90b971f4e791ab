"""A Ray cluster of several nodes on this machine, for the tests and the benchmark.

Run as a script, this is the process that keeps the cluster. It adds a node for each line that it reads.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil

from idiomary.engine.executors.ray import private_settings


class Nodes:
    def __init__(self, keeper, address, environment):
        self._keeper, self.address, self.environment = keeper, address, environment

    def add(self, count=1):
        self._keeper.stdin.write("\n" * count)
        self._keeper.stdin.flush()
        for _ in range(count):
            while (line := self._keeper.stdout.readline()) != "added\n":
                assert line, "the Ray cluster has ended"

    def owners(self):
        """Their processes. The parent of each is its node."""
        found = []
        for process in psutil.Process(self._keeper.pid).children(recursive=True):
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::OwnerActor"):
                    found.append(process)
        return found


@contextmanager
def ray_nodes(count):
    """A head that runs no task, and nodes of one core each. A client needs the `environment`."""
    from tests.servers import free_port, ray_credentials, scratch

    with scratch() as home:
        port, environment = free_port(), ray_credentials() | private_settings(home)
        # Ray lowers its workers' priority, which on one machine would put the owners behind their searcher.
        settings = {"GRPC_ENABLE_FORK_SUPPORT": "0", "RAY_worker_niceness": "0"}
        settings["RAY_TMPDIR"] = str(home)  # the option `temp_dir` leaves the cluster's address in /tmp/ray
        keeper = subprocess.Popen(
            [sys.executable, "-P", __file__, str(port)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True,
            env=os.environ | environment | settings,
        )  # fmt: skip
        try:
            nodes = Nodes(keeper, f"ray://127.0.0.1:{port}", environment)
            nodes.add(count)
            yield nodes
        finally:
            for process in psutil.Process(keeper.pid).children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.killpg(keeper.pid, signal.SIGKILL)
            keeper.communicate()


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    node = {
        "node_ip_address": "127.0.0.1",
        "object_store_memory": 80 << 20,
        "dashboard_agent_listen_port": 0,
    }
    head = {"ray_client_server_port": int(sys.argv[1]), "include_dashboard": False}
    cluster.add_node(num_cpus=0, **node, **head)
    for _ in sys.stdin:
        cluster.add_node(num_cpus=1, wait=False, **node)
        print("added", flush=True)
