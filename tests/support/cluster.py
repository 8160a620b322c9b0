"""How does a test get a real Dask cluster?

An `Isolated` one has a network namespace for its scheduler and for each worker, and TLS as the manual sets it up. Each
of them sees a disk of its own where pytest keeps its files, so none can see an index, a source or another's files.
"""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, suppress

import psutil
import pytest
from support.ftp_servers import free_port
from support.manual import DOCS
from support.site import system_program

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

_QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
# The least that Dask allows. It is how soon a cut network is noticed.
_ENVIRONMENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP": "11s", "AWS_EC2_METADATA_DISABLED": "true"}


class Machine:
    def __init__(self, process, disk, host):
        self.process, self.disk, self.host, self.address = process, disk, host, None

    def kill(self):
        """As a power cut would: none of its processes can tidy up."""
        with suppress(psutil.Error):
            for process in [*(own := psutil.Process(self.process.pid)).children(recursive=True), own]:
                with suppress(psutil.Error):
                    process.kill()
        self.process.wait()

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)


class Cluster:
    """On loopback, for servers that listen nowhere else. It has no workers until `add_worker`."""

    def __init__(self, folder):
        self.folder, self.workers, self.settings = folder, [], {}
        self._stack, self._machines = ExitStack(), 0

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self._stack)
            self._start()
            undo.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def add_worker(self, **environment):
        arguments = ["worker", self.address, "--nthreads", "1", "--no-nanny", "--name", f"w{self._machines}"]
        name, worker = arguments[-1], self._machine(arguments, environment)
        with dask.config.set(self.settings), distributed.Client(self.address, set_as_default=False) as client:
            while not worker.address:
                with suppress(subprocess.TimeoutExpired):
                    pytest.fail(f"a worker ended with status {worker.process.wait(0.1)}")
                listed = client.scheduler_info(n_workers=-1)["workers"]
                worker.address = next((address for address, it in listed.items() if it["name"] == name), None)
        self.workers.append(worker)
        return worker

    def kill(self, worker):
        worker.kill()
        self.workers.remove(worker)

    def _start(self):
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._machine(["scheduler", "--port", str(port)], {})

    def _machine(self, arguments, environment):
        self._machines += 1
        (disk := self.folder / f"machine{self._machines}").mkdir()
        prefix, host, own = self._place(disk)
        with (disk / "log").open("wb") as log:
            command = [*prefix, sys.executable, "-m", "dask", *arguments, "--host", host, *_QUIET]
            process = subprocess.Popen(command, env=os.environ | _ENVIRONMENT | own | environment, stderr=log)
        self._stack.callback((machine := Machine(process, disk, host)).kill)
        return machine

    def _place(self, disk):
        return [], "127.0.0.1", {"TMPDIR": str(disk), "HOME": str(disk)}


class Isolated(Cluster):
    """`hidden` is the folder that each machine has its own of. The tests' servers listen at `hosts`."""

    def __init__(self, folder, hidden):
        super().__init__(folder)
        self._hidden, self._name = hidden, f"sc{os.getpid():x}"
        self._network = f"198.18.{os.getpid() % 256}."  # Set aside for tests of networks.
        self.hosts = [f"{self._network}{number}" for number in range(201, 205)]

    def cut_off(self, worker):
        _ip("link", "set", self._link(worker.host), "down")

    def bytes_sent_to_the_caller(self):
        """By the scheduler, which all answers pass through."""
        return psutil.net_io_counters(pernic=True)[self._link(self.scheduler.host)].bytes_recv

    def _link(self, host):
        return f"{self._name}-{host.rpartition('.')[2]}"

    def _start(self):
        system_program("ip")
        if os.geteuid():
            pytest.skip("only root can make namespaces")
        _ip("link", "add", self._name, "up", "type", "bridge")
        self._stack.callback(_ip, "link", "delete", self._name)
        for host in self.hosts:
            _ip("address", "add", f"{host}/24", "dev", self._name)
        self._keys = distributed.Security.temporary()
        self.settings_file = self._write_settings(self.folder, self.folder)
        self.settings = dask.config.merge(dask.config.config, dask.config.collect([str(self.settings_file)], env={}))
        self.scheduler = self._machine(["scheduler", "--protocol", "tls", "--port", "8786"], {})
        self.address = f"tls://{self.scheduler.host}:8786"

    def _write_settings(self, folder, seen_as):
        for name, text in {"ca": self._keys.tls_ca_file, "cert": self._keys.tls_client_cert}.items():
            (folder / f"{name}.pem").write_text(text)
        (folder / "key.pem").write_text(self._keys.tls_client_key)
        documented = re.search(r"```yaml\n(.*?)```", (DOCS / "cluster.md").read_text("utf-8"), re.DOTALL)[1]
        (folder / "dask.yaml").write_text(documented.replace("/etc/scova", str(seen_as)))
        return seen_as / "dask.yaml"

    def _place(self, disk):
        space = self._link(host := f"{self._network}{self._machines}")
        _ip("netns", "add", space)
        self._stack.callback(_ip, "netns", "delete", space)
        _ip("link", "add", space, "up", "master", self._name, "type", "veth", "peer", "name", "eth0", "netns", space)
        _ip("-n", space, "address", "add", f"{host}/24", "dev", "eth0")
        for device in "eth0", "lo":
            _ip("-n", space, "link", "set", device, "up")
        script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
        prefix = [system_program("ip"), "netns", "exec", space, "unshare", "--mount", "sh", "-c", script, "sh"]
        settings = {"DASK_CONFIG": str(self._write_settings(disk, self._hidden)), "TMPDIR": str(self._hidden)}
        return [*prefix, disk, self._hidden], host, settings | {"no_proxy": "*"}


def _ip(*arguments):
    subprocess.run([system_program("ip"), *arguments], check=True)
