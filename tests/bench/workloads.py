"""The real processes and threads that monitors are measured on."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    idle_processes: int
    threads: int
    busy_percents: tuple[int, ...]

    @contextlib.contextmanager
    def running(self, programs: Path) -> Iterator[int]:
        """Gives the process to watch."""
        sizes = map(str, (self.idle_processes, self.threads, *self.busy_percents))
        with subprocess.Popen([programs / "loadline-bench-load", *sizes], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as load:
            assert load.stdout
            yield int(load.stdout.readline())


USUAL = Workload(500, 64, (10,) * 4)
LARGE = Workload(5000, 1000, (5,) * 8)
