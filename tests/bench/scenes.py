"""Runs loadline-bench-window on a display of its own, and reads its timings."""

import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Laps:
    """Milliseconds by the clock, and of the GUI thread's processor time."""
    name: str
    note: str
    wall: list[float]
    cpu: list[float]

    def describe(self) -> str:
        cpu, wall = (f"{statistics.median(times):.1f} / {percentile_95(times):.1f} / {max(times):.1f}"
                     for times in (self.cpu, self.wall))
        return f"median / p95 / max: CPU {cpu}, clock {wall}"


def percentile_95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


@contextmanager
def own_display(*options: str) -> Iterator[dict[str, str]]:
    """Gives the environment in which a window opens there."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1920x1080x24",
                           *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield {**os.environ, "DISPLAY": ":" + server.stdout.readline().strip(), "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()


def time_scene(environment: dict[str, str], *command: object) -> dict[str, Laps]:
    output = subprocess.check_output(list(map(str, command)), env=environment, text=True)
    return {laps.name: laps for laps in (Laps(**json.loads(line)) for line in output.splitlines())}
