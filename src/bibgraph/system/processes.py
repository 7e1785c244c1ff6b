"""A worker process, which runs one task at a time and can be stopped in the middle of one.

multiprocessing does not serve here. Its forking is unsafe once the native libraries have started threads, its spawning
runs the caller's script again, and neither can kill one runaway task. Nor can loky, where the death of one worker fails
the tasks of all.
"""

import atexit
import fcntl
import gc
import os
import pickle
import queue
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

from bibgraph.errors import BibgraphError

R = TypeVar("R")

_START = "import sys; sys.path[:] = sys.argv[1:]; from bibgraph.system.processes import serve; serve()"
_is_our_process = threading.Event()


class WorkerDied(BibgraphError):
    """A worker process ended in the middle of a task."""


def tune_process() -> None:
    """For a process that is ours alone: a worker or the command line, never a caller's program."""
    # Records are many small objects without cycles, which the default threshold has the collector scan over and over.
    gc.set_threshold(500_000)
    # glibc gives large blocks back to the system, and each batch would fault them in again. Once a block of this size
    # has been freed, it keeps all smaller ones. The block is never touched, so it takes no memory.
    bytes(8 << 20)
    atexit.register(gc.freeze)  # else Python would scan everything once more as it ends
    # A job is one core, so the SHACL engine's own threads would only get in the way.
    os.environ.setdefault("RAYON_NUM_THREADS", "1")
    _is_our_process.set()


def _can_fork() -> bool:
    """A copy of a process is sound only if no other thread can hold a lock. Only Linux lists native threads too."""
    try:
        return _is_our_process.is_set() and len(os.listdir("/proc/self/task")) == 1
    except OSError:
        return False


class _Forked:
    """A worker that begins as a copy of this process, and so need not import anything. It is used like a Popen."""

    def __init__(self) -> None:
        (requests, to_worker), (from_worker, replies) = os.pipe(), os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                _leave_parent(requests, replies)
                serve()
            finally:
                os._exit(1)
        os.close(requests)
        os.close(replies)
        self.stdin, self.stdout = os.fdopen(to_worker, "wb"), os.fdopen(from_worker, "rb")
        self.returncode: int | None = None
        self._reaping = threading.Lock()

    def poll(self, flags: int = os.WNOHANG) -> int | None:
        with self._reaping:
            if self.returncode is None:
                try:
                    ended, status = os.waitpid(self.pid, flags)
                except ChildProcessError:  # whoever started us has SIGCHLD ignored
                    ended, status = self.pid, 0
                self.returncode = os.waitstatus_to_exitcode(status) if ended else None
            return self.returncode

    def wait(self) -> None:
        self.poll(0)

    def kill(self) -> None:
        with self._reaping, suppress(ProcessLookupError):
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)


def _leave_parent(requests: int, replies: int) -> None:
    """Give up the parent's session, signals, files and locks, as a new process would."""
    os.setsid()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()
    os.dup2(requests, 0)
    os.dup2(replies, 1)
    # The numbers stay taken, since the parent's objects still hold them.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor > 1:
            os.dup2(nothing, descriptor)


class Worker:
    """A process that runs one call at a time, and never outlives its parent."""

    def __init__(self, fork: bool = False) -> None:
        """`fork` starts it faster where that is safe. It suits a caller that does not yet hold much memory."""
        self._process: _Forked | subprocess.Popen[bytes]
        if fork and _can_fork():
            self._process = _Forked()
        else:
            # Its own session keeps Ctrl-C from it: the parent decides when it ends.
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, *sys.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        # A task or result is about a megabyte, and with the default pipe both sides would wait on each 64 KB of it.
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            if sys.platform == "linux":
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def call(self, task: Callable[[], R], timeout: float | None = None) -> R:
        """Run a task that pickles, such as a partial of a module's function. On TimeoutError the worker is dead."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            _send(requests, task)
            waiting = select.poll()
            waiting.register(replies, select.POLLIN)
            if not waiting.poll(None if timeout is None else min(timeout * 1000, 2**31 - 1)):
                raise TimeoutError
            succeeded, outcome = pickle.loads(_receive(replies))
        except (BrokenPipeError, EOFError):
            self.close()
            code = self._process.returncode or 0
            cause = f"signal {signal.Signals(-code).name}" if code < 0 else f"exit code {code}"
            raise WorkerDied(
                f"a worker process died ({cause}), perhaps for lack of memory; try again with fewer jobs"
            ) from None
        except BaseException:
            self.close()
            raise
        if not succeeded:
            raise outcome
        result: R = outcome
        return result

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """Safe from any thread. A call that is under way raises WorkerDied."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                if pipe:
                    pipe.close()


def serve() -> None:
    """The worker's side."""
    tune_process()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the parent ends, however it ends, and this thread sees that even in mid-task.
        try:
            while True:
                tasks.put(_receive(requests))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            outcome = True, pickle.loads(tasks.get())()
        except Exception as error:
            outcome = False, error
        _send(replies, outcome)
        del outcome


def _send(pipe: IO[bytes], value: object) -> None:
    message = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    message = pipe.read(size)
    if not size or len(message) < size:
        raise EOFError
    return message
