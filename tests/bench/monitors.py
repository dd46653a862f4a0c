"""Starts Loadline and the other monitors, and reads what the kernel charges them."""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

WARM_UP = 10  # Seconds.
MEASURED = 60  # The recorder's slowest round, the listing of a large /proc.


@dataclass
class Usage:
    cpu_percent: float
    pss_mib: float


def cpu_seconds(pid: int) -> float:
    """In nanosecond steps, unlike /proc/PID/stat. The clock's number is that of clock_getcpuclockid(3)."""
    return time.clock_gettime(~pid << 3 | 2)


def pss_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("\nPss:")[2].split()[0]) / 1024


@contextlib.contextmanager
def running(*command: object, environment: Mapping[str, str] | None = None,
            stream: int = subprocess.DEVNULL) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(list(map(str, command)), env=environment, stdin=stream, stdout=stream,
                          stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


def top(job: int, interval: float) -> list[str]:
    return ["top", "-H", "-p", str(job), "-d", str(interval), "-b"]


@contextlib.contextmanager
def btop() -> Iterator[subprocess.Popen[bytes]]:
    """At 1 s, in a terminal of 160 by 50 whose own cost is not counted."""
    settings = Path(os.environ["XDG_CONFIG_HOME"]) / "btop/btop.conf"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("update_ms = 1000\n")
    terminal, its_end = os.openpty()
    fcntl.ioctl(its_end, termios.TIOCSWINSZ, struct.pack("4H", 50, 160, 0, 0))

    def drain() -> None:
        with contextlib.suppress(OSError), open(terminal, "rb", buffering=0) as screen:
            while screen.read(1 << 16):
                pass

    threading.Thread(target=drain, daemon=True).start()
    with running("btop", "--utf-force", environment={**os.environ, "TERM": "xterm-256color"}, stream=its_end) as it:
        os.close(its_end)
        yield it


def side_by_side(*processes: subprocess.Popen[bytes]) -> Sequence[Usage]:
    """Measures them over the same seconds, so that each meets the same noise."""
    time.sleep(WARM_UP)
    check_alive(processes)
    start, before = time.monotonic(), [cpu_seconds(process.pid) for process in processes]
    time.sleep(MEASURED)
    check_alive(processes)
    seconds = time.monotonic() - start
    return [Usage(100 * (cpu_seconds(process.pid) - earlier) / seconds, pss_mib(process.pid))
            for process, earlier in zip(processes, before)]


def check_alive(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        if process.poll() is not None:
            sys.exit(f"{process.args!r} ended with status {process.returncode} while it was being measured.")
