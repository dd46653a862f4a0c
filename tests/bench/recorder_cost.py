"""What the recorder costs and how exact it is, beside top."""

import csv
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from monitors import Usage, cpu_seconds, running, side_by_side, top
from scoreboard import Scoreboard
from workloads import LARGE, USUAL, Workload


class RecorderCost:
    def __init__(self, programs: Path, folder: Path, board: Scoreboard) -> None:
        self.programs = programs
        self.cli = programs / "loadline-cli"
        self.folder = folder
        self.capture = folder / "recorded.loadline"
        self.board = board

    def recording(self, job: int, interval: float, *options: str,
                  environment: dict[str, str] | None = None) -> AbstractContextManager[subprocess.Popen[bytes]]:
        return running(self.cli, "record", "--pid", job, "--interval", interval, "-o", self.capture, "--force",
                       *options, environment=environment)

    def rows(self, metric: str) -> Iterator[dict[str, str]]:
        text = subprocess.check_output([self.cli, "export", self.capture, "-o", "-", "--metric", metric], text=True)
        return csv.DictReader(text.splitlines())

    def against_top(self) -> None:
        for name, workload, interval in (("64 threads at 100 ms", USUAL, 0.1), ("1,000 threads at 1 s", LARGE, 1)):
            with workload.running(self.programs) as job, self.recording(job, interval) as recorder, \
                    running(*top(job, interval)) as peer:
                ours, theirs = side_by_side(recorder, peer)
            self.board.ratio(f"Recorder / top, {name}", ours.cpu_percent, theirs.cpu_percent, "% of a core", 1 / 3)
            if workload is USUAL:
                self.board.ratio("Recorder / top, memory", ours.pss_mib, theirs.pss_mib, "MiB", 3)

    def error(self) -> None:
        shares, seconds = (7, 33), 20
        with replace(USUAL, busy_percents=shares).running(self.programs) as job:
            with self.recording(job, 0.1):
                screens = subprocess.check_output([*top(job, 0.1), "-n", str(seconds * 10)], text=True,
                                                  env={**os.environ, "LC_ALL": "C"})
        lines = [line.split() for line in screens.splitlines()]
        column = next(line for line in lines if "%CPU" in line).index("%CPU")
        for share in shares:
            thread = f"load-{share}"
            # top's first screen covers no whole interval.
            theirs = [float(line[column]) for line in lines if line[-1:] == [thread]][1:]
            ours = [float(row["value"]) for row in self.rows("thread.cpu") if row["thread"] == thread][1:-1]
            errors = (statistics.fmean(abs(sample - share) for sample in samples) for samples in (ours, theirs))
            self.board.ratio(f"Error a sample / top's, at {share} %", next(errors), next(errors), "points", 1 / 3)

    def grid(self) -> None:
        interval, seconds = 0.01, 60
        with USUAL.running(self.programs) as job, self.recording(job, interval, "--duration", str(seconds)) as recorder:
            recorder.wait()
        # A trace has microseconds. A tick is never early, so it belongs to the point before it.
        trace = json.loads(subprocess.check_output([self.cli, "export", self.capture, "-o", "-", "--format", "trace",
                                                    "--metric", "monitor.cpu"]))
        times = [event["ts"] for event in trace if event["ph"] == "C" and event["ts"] > 0]
        delays = [moment % round(interval * 1e6) / 1000 for moment in times]
        punctual = 100 * sum(delay <= 1 for delay in delays) / round(seconds / interval)
        self.board.tell("Ticks within 1 ms, at 10 ms", f"{punctual:.2f} %", "at least 99 %", punctual >= 99,
                        f"{len(times)} ticks; a plain timer loop afterwards: {plain_timer(interval, 20):.2f} %")
        tenth = len(delays) // 10
        drift = statistics.median(delays[-tenth:]) - statistics.median(delays[:tenth])
        self.board.tell("Drift over that minute", f"{drift:.3f} ms", "under 0.1 ms", abs(drift) < 0.1)

    def own_figure(self) -> None:
        with USUAL.running(self.programs) as job, self.recording(job, 0.1) as recorder:
            readings = []
            for pause in (3, 20):
                time.sleep(pause)
                readings.append((time.time(), cpu_seconds(recorder.pid)))
        (start, before), (end, after) = readings
        shown = statistics.fmean(float(row["value"]) for row in self.rows("monitor.cpu")
                                 if start < wall_time(row["time"]) <= end)
        charged = 100 * (after - before) / (end - start)
        self.board.tell("monitor.cpu / the kernel's charge", f"{shown / charged:.2f}", "0.95 to 1.05",
                        abs(shown / charged - 1) <= 0.05, f"{shown:.3f} / {charged:.3f} % of a core")

    def growth(self) -> None:
        sizes = (("processes", replace(USUAL, idle_processes=5000), 1), ("threads", Workload(500, 640, (1,) * 40), 1),
                 ("GPUs", USUAL, 10))
        usual = self.usage(USUAL, 1)
        for name, workload, gpus in sizes:
            larger = self.usage(workload, gpus)
            self.board.ratio(f"Ten times the {name}, CPU", larger.cpu_percent, usual.cpu_percent, "% of a core", 10)
            self.board.ratio(f"Ten times the {name}, memory", larger.pss_mib, usual.pss_mib, "MiB", 10)

    def usage(self, workload: Workload, gpus: int) -> Usage:
        with ExitStack() as stack:
            job = stack.enter_context(workload.running(self.programs))
            scenario = self.folder / "gpus.json"
            scenario.write_text(json.dumps({"gpus": [
                {"uuid": f"GPU-{index}", "pci": f"0000:{index + 16:02x}:00.0",
                 "processes": [{"pid": job, "compute_mib": 1000, "utilization": 50}]} for index in range(gpus)]}))
            environment = {**os.environ, "LD_LIBRARY_PATH": str(self.programs.parent / "fake-nvml"),
                           "LOADLINE_FAKE_NVML": str(scenario)}
            (usage,) = side_by_side(stack.enter_context(self.recording(job, 1, environment=environment)))
        assert len({row["device"] for row in self.rows("gpu.utilization")}) == gpus
        return usage


def wall_time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def plain_timer(interval: float, seconds: int) -> float:
    """The percentage of its points at which a loop that only sleeps wakes within 1 ms: what the machine allows."""
    start, punctual, points = time.monotonic(), 0, round(seconds / interval)
    for point in range(1, points + 1):
        time.sleep(max(start + point * interval - time.monotonic(), 0))
        punctual += time.monotonic() - (start + point * interval) <= 0.001
    return 100 * punctual / points
