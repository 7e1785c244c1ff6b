"""Real processes are killed, starved of disk and run twice at once. `make soak` tries all 100 moments."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from benchmarks.generate import write
from tests.faults.states import FOLDERS, as_seen, litter, running_in
from tests.support import BIBGRAPH, EXAMPLES, run, snapshot, spawn, wait_until

pytestmark = pytest.mark.process

COMMANDS = ("build", "site", "harvest", "refresh")
SOAK = bool(os.environ.get("BIBGRAPH_SOAK"))

# A switch takes a millisecond, so the clock would rarely hit it. This sends the signal at the nth rename instead.
AT_A_RENAME = """
import os, sys
left, stop = int(sys.argv.pop(1)), int(sys.argv.pop(1))
def count(event, _):
    global left
    if event == "os.rename" and (left := left - 1) == 0:
        os.kill(os.getpid(), stop)
sys.addaudithook(count)
from bibgraph.cli import main
main()
"""


def assert_recovers(step, project, unchanged=False):
    wait_until(lambda: not running_in(project), 10)
    seen = as_seen(project)
    for name in FOLDERS:
        assert seen[name] in ([step.old[name]] if unchanged else [step.old[name], step.new[name]]), f"{name} is a mix"
    assert run(*step.arguments, cwd=project).returncode == 0
    assert (as_seen(project) == step.new, litter(project)) == (True, [])


@pytest.mark.parametrize("seed", range(25) if SOAK else (1, 2))
@pytest.mark.parametrize("command", COMMANDS)
def test_after_a_kill_each_folder_is_wholly_old_or_wholly_new(steps, tmp_path, command, seed):
    step, draw = steps[command], random.Random(f"{command} {seed}")
    project, stop = step.fresh(tmp_path), signal.SIGINT if seed % 3 == 2 else signal.SIGKILL
    start = (
        [sys.executable, "-c", AT_A_RENAME, str(draw.randint(1, step.renames)), str(stop.value)]
        if seed % 2
        else BIBGRAPH
    )
    process = psutil.Popen(
        [*start, *step.arguments], cwd=project, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    )
    if not seed % 2:
        # Before this, Python itself is still starting. On a busy machine the clock would not tell.
        wait_until(lambda: process.status() == psutil.STATUS_ZOMBIE or process.cpu_times().user > 0.25)
        time.sleep(draw.random() * step.seconds)
        process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode in (0, 130, -stop)
    assert_recovers(step, project)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_write_that_fails_gives_one_line_and_changes_nothing(steps, tmp_path, command):
    step = steps[command]
    project = step.fresh(tmp_path)
    done = spawn(
        *step.arguments, cwd=project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert set(litter(project)) <= {".bibgraph-harvest"}
    assert_recovers(step, project, unchanged=True)


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if (
        os.geteuid()
        or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", disk], capture_output=True).returncode
    ):
        pytest.skip("a small file system cannot be mounted here")
    yield disk
    subprocess.run(["umount", disk], check=True)


@pytest.mark.parametrize("room", [0, 16_000, 300_000, 1_000_000] if SOAK else [16_000])
@pytest.mark.parametrize("command", COMMANDS if SOAK else ["build"])
def test_a_full_disk_leaves_the_old_result(steps, small_disk, command, room):
    step = steps[command]
    project, state = step.fresh(small_disk), os.statvfs(small_disk)
    (small_disk / "filler").write_bytes(bytes(state.f_bavail * state.f_frsize - room))
    done = spawn(*step.arguments, cwd=project)
    if done.returncode or room < 20_000:
        assert done.returncode == 2 and ("No space left" in done.stderr or "disk is full" in done.stderr)
    assert set(litter(project)) <= {".bibgraph-harvest"}
    (small_disk / "filler").unlink()
    assert_recovers(step, project)


@pytest.mark.parametrize("command", COMMANDS)
def test_two_runs_at_once_do_not_mix(steps, tmp_path, command):
    step = steps[command]
    project = step.fresh(tmp_path)
    both = [
        subprocess.Popen(
            [*BIBGRAPH, *step.arguments], cwd=project, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
        )
        for _ in "ab"
    ]
    outcomes = [(process.communicate(timeout=120)[1], process.returncode) for process in both]
    assert all(code == 0 or "another bibgraph is writing" in said for said, code in outcomes), outcomes
    assert (as_seen(project) == step.new, litter(project)) == (True, [])


def test_a_worker_that_dies_gives_one_line_and_leaves_no_litter(tmp_path):
    run("build", EXAMPLES, cwd=tmp_path)
    before = snapshot(tmp_path / "output")
    process = psutil.Popen(
        [*BIBGRAPH, "build", write(tmp_path / "in.jsonl", 2000), "--jobs", "2"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
    )
    with suppress(psutil.NoSuchProcess):
        wait_until(lambda: [child for child in process.children() if child.cpu_times().user > 0.4])[0].kill()
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, len(said.splitlines())) == (2, 1) and "worker process died" in said
    assert (snapshot(tmp_path / "output"), running_in(tmp_path)) == (before, [])


FORKING = """
import fcntl, functools, os, pathlib, sys
from bibgraph.system import processes
processes.tune_process()
with open(sys.argv[1], "w") as held:
    fcntl.flock(held, fcntl.LOCK_EX)
    worker = processes.Worker(fork=True)
    command = worker.call(pathlib.Path("/proc/self/cmdline").read_text)
with open(sys.argv[1], "w") as again:
    fcntl.flock(again, fcntl.LOCK_EX | fcntl.LOCK_NB)
print(command == open("/proc/self/cmdline").read(), worker.call(functools.partial(os.getsid, 0)) != os.getsid(0))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked only on Linux")
def test_a_forked_worker_keeps_neither_the_locks_nor_the_session_of_its_parent(tmp_path):
    done = subprocess.run([sys.executable, "-c", FORKING, tmp_path / "lock"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("True True\n", "")
