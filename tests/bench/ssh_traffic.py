"""What the usual workload costs on the wire, between the real window and the system's sshd."""

import contextlib
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from scenes import own_display
from workloads import USUAL

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from ssh_server import SSHD, SshServer  # noqa: E402, F401

SECONDS = 30


@dataclass
class Traffic:
    """KiB of TCP payload."""
    opening: float
    down_each_second: float
    up_each_second: float


def measure(programs: Path, folder: Path) -> Traffic:
    with contextlib.closing(SshServer(folder)) as server, USUAL.running(programs) as job, own_display() as environment:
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
