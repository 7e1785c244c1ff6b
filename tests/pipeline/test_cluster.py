"""A real Dask scheduler and two worker processes, on loopback."""

import subprocess
import sys
from contextlib import ExitStack

import pytest

from benchmarks.generate import write
from tests.support import BIBGRAPH, free_port, is_listening, run, snapshot, wait_until

pytestmark = pytest.mark.process

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:

        def start(role, *flags):
            command = [
                sys.executable,
                "-m",
                f"distributed.cli.dask_{role}",
                *flags,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
            ]
            command += ["--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path.parent, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", str(port))
        wait_until(lambda: is_listening(port))
        workers = [start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_cluster_gives_the_local_bytes_even_when_a_worker_is_killed(cluster, tmp_path):
    address, workers = cluster
    write(tmp_path / "records.jsonl", 2500)
    assert run("build", "records.jsonl", "-o", "local", "--gzip", cwd=tmp_path).returncode == 0
    assert run("build", "records.jsonl", "-o", "whole", "--gzip", "--scheduler", address, cwd=tmp_path).returncode == 0
    with subprocess.Popen(
        [*BIBGRAPH, "build", "records.jsonl", "-o", "hurt", "--gzip", "--scheduler", address], cwd=tmp_path
    ) as build:
        growing = tmp_path / "hurt" / ".bibgraph-staging" / "files" / "works.ttl.gz"
        wait_until(lambda: growing.exists() and growing.stat().st_size > 100_000)
        workers[0].kill()
        assert build.poll() is None
    assert build.returncode == 0
    assert snapshot(tmp_path / "local") == snapshot(tmp_path / "whole") == snapshot(tmp_path / "hurt")
