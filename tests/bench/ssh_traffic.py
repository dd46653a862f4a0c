"""What the usual workload costs on the wire, between the real window and the system's sshd."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scenes import own_display

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from ssh_server import SSHD, SshServer  # noqa: E402, F401

IDLE_PROCESSES = 500
SECONDS = 30

# 64 threads, 4 of them busy at 10 %. It ends with its standard input.
JOB = """
import sys, threading, time
def work():
    start = time.monotonic()
    while True:
        while time.thread_time() < (time.monotonic() - start) / 10:
            pass
        time.sleep(0.02)
for number in range(63):
    threading.Thread(target=work if number < 4 else threading.Event().wait, daemon=True).start()
sys.stdin.read()
"""


@dataclass
class Traffic:
    """KiB of TCP payload."""
    opening: float
    down_each_second: float
    up_each_second: float


@contextlib.contextmanager
def usual_workload() -> Iterator[int]:
    """Gives the process to watch."""
    with contextlib.ExitStack() as stack:
        for command in [["cat"]] * IDLE_PROCESSES + [[sys.executable, "-S", "-c", JOB]]:
            process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE))
        yield process.pid


def measure(programs: Path, folder: Path) -> Traffic:
    with contextlib.closing(SshServer(folder)) as server, usual_workload() as job, own_display() as environment:
        server.install(programs / "loadline-cli")
        command = [str(programs / "loadline"), "--verbose", "--ssh", "gpu7", "--pid", str(job), "--interval", "1s"]
        with subprocess.Popen(command, env={**environment, "PATH": server.search_path()}, stderr=subprocess.PIPE,
                              text=True) as window:
            try:
                assert window.stderr
                news = next((line for line in window.stderr if "gpu7: " in line), "the window ended")
                if "Connected" not in news:
                    sys.exit(news)
                time.sleep(5)
                down, up, start = server.bytes_down, server.bytes_up, time.monotonic()
                time.sleep(SECONDS)
                scale = 1024 * (time.monotonic() - start)
                rates = ((server.bytes_down - down) / scale, (server.bytes_up - up) / scale)
            finally:
                window.terminate()
            if "Link lost" in (rest := window.stderr.read()):
                sys.exit(f"The link did not hold:\n{rest}")
            return Traffic((down + up) / 1024, *rates)
