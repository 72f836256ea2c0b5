"""A real Dask scheduler and workers on loopback, each in a process of its own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager


class LoopbackCluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self._start("scheduler", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}")  # fmt: skip
        deadline = time.monotonic() + 60
        while not (file.is_file() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def _start(self, *arguments, **environment):
        # The folder is empty, so a worker has no copy of the project, and none of the tests' cache.
        inherited = {key: it for key, it in os.environ.items() if key != "BALANCEBOOK_CACHE"}
        self.processes.append(
            subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1"],
                cwd=self.folder,
                env=inherited | environment,
                stderr=subprocess.DEVNULL,
            )
        )
        return self.processes[-1]

    def worker(self, name, **environment):
        options = ("--nthreads=1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--memory-limit=0")  # fmt: skip
        return self._start("worker", self.address, f"--name={name}", *options, **environment)

    def client(self):
        from distributed import Client

        return Client(self.address, set_as_default=False)


@contextmanager
def loopback_cluster(folder, workers=0):
    folder.mkdir(exist_ok=True)
    cluster = LoopbackCluster(folder)
    try:
        for number in range(workers):
            cluster.worker(f"worker-{number}")
        with cluster.client() as client:
            client.wait_for_workers(workers, 60) if workers else None
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()
