"""A Ray cluster of separate nodes on loopback. Run as a script, this is one node."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import psutil

ENVIRONMENT = {
    # Otherwise Ray looks for its route to a public address, and listens on that interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Its workers otherwise give way to everything else on a busy machine.
    "RAY_worker_niceness": "0",
    # Ray 2.61 asks for a token by default, and this makes earlier versions do so too.
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
# A raylet gives up after 15 seconds without the ports of its dashboard agent, which a busy machine starts too slowly.
_NO_DASHBOARD_AGENT = [
    # It wants some process in the agent's place. This one waits for the end of its input.
    "--dashboard_agent_command=sh -c cat",
    "--dashboard_agent_listen_port=-1",
    "--metrics-agent-port=-1",
    "--metrics_export_port=-1",
]
# A dead node refuses the connection at once, so these need not be as patient as with a slow one.
_QUICK_TO_NOTICE_A_DEATH = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}


def hiding(folder):
    """The start of a command for which the folder is empty and read-only, or nothing without mount namespaces."""
    mount = 'mount -t tmpfs -o ro none "$0" && exec "$@"'
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, str(folder)]
    works = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if works else []


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def title(process):
    return " ".join(process.as_dict(["cmdline"])["cmdline"] or ()) if is_alive(process) else ""


class Node:
    """It has a working folder of its own, and ends when the process that started it does."""

    def __init__(self, folder, prefix, head_address=None):
        self.folder = folder
        folder.mkdir()
        self._launcher = subprocess.Popen(
            [*prefix, sys.executable, __file__, *filter(None, [head_address])],
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._process = psutil.Process(self._launcher.pid)

    def wait_for_address(self):
        address = self._launcher.stdout.readline().strip()
        assert address, "the node did not start"
        return address

    @property
    def is_up(self):
        return self._launcher.poll() is None

    def processes(self):
        return [self._process, *self._process.children(recursive=True)] if self.is_up else []

    def busy_workers(self):
        """Ray names a worker after its task for as long as that runs."""
        with suppress(psutil.NoSuchProcess):
            return [each for each in self.processes() if title(each).startswith("ray::opinex_task")]
        return []

    def kill_if_busy(self):
        """The node is frozen for the look, so it cannot hand its work in before it dies."""
        if not self.busy_workers():
            return False
        self._to_all(psutil.Process.suspend)
        if not self.busy_workers():
            self._to_all(psutil.Process.resume)
            return False
        self.kill()
        return True

    def kill(self):
        """As a power cut would: SIGKILL for the raylet, its workers and its agents."""
        self._to_all(psutil.Process.suspend)
        self._to_all(psutil.Process.kill)
        self._launcher.communicate()

    def _to_all(self, action):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                action(process)


class Cluster:
    """A head without cores, and two nodes with one each. With `is_hidden`, none can see into `drivers_folder`."""

    def __init__(self, folder, drivers_folder):
        self._folder, self._prefix, self.drivers_folder = folder, hiding(drivers_folder), drivers_folder
        self.is_hidden = bool(self._prefix)
        self._nodes = [Node(folder / "0", self._prefix)]
        self.address = self._nodes[0].wait_for_address()

    @property
    def worker_nodes(self):
        return [node for node in self._nodes[1:] if node.is_up]

    def fill(self):
        new = []
        while len(self.worker_nodes) < 2:
            new.append(Node(self._folder / str(len(self._nodes)), self._prefix, self.address))
            self._nodes.append(new[-1])
        for node in new:
            node.wait_for_address()

    def kill(self):
        for node in self._nodes:
            if node.is_up:
                node.kill()


def processes_in(folder):
    """By their working folder, which also finds those that have lost their parent."""
    found = psutil.process_iter(["cwd"])
    return [each for each in found if Path(each.info["cwd"] or "/").is_relative_to(folder.resolve())]


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _run_node(head_address=None):
    """As `ray.cluster_utils` does, whose nodes would all share one working folder."""
    from ray._private import services
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    from opinex.integrations.cluster import no_dashboard_process

    settings = RayParams(
        gcs_address=head_address,
        node_ip_address="127.0.0.1",
        temp_dir=str(Path.cwd()),
        num_cpus=1 if head_address else 0,
        num_gpus=0,
        object_store_memory=100_000_000,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        min_worker_port=0,
        max_worker_port=0,
        _system_config=None if head_address else _QUICK_TO_NOTICE_A_DEATH,
        runtime_env_agent_port=_free_port(),
    )
    start_process = services.start_ray_process

    def start_without_agent(command, kind, *rest, **options):
        return start_process(command + _NO_DASHBOARD_AGENT * (kind == "raylet"), kind, *rest, **options)

    with no_dashboard_process(), patch.object(services, "start_ray_process", start_without_agent):
        node = Node(settings, head=not head_address)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _run_node(*sys.argv[1:])
