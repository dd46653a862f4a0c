"""Measures Loadline against the targets of docs/performance.md, and exits with 1 if one is missed."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import build_cost
import gpu_logs
import spreadsheet
import ssh_traffic
from monitors import cpu_seconds
from recorder_cost import RecorderCost
from scenes import own_display, percentile_95, time_scene
from scoreboard import Scoreboard
from window_cost import WindowCost

SERIES = 200
DAY = 24 * 3600 * 4  # Ticks.
EXPORTED_ROWS = 5_000_000
SOAK_INTERVAL = 60  # Simulated seconds.
TIMEOUT = 120  # Seconds for the window.
# A name, processes, watched threads, and the longest stall allowed in ms. 250 ms is one tick.
CROWDS = (("5,000 processes", 5000, 1000, 50), ("5,000 threads", 0, 5000, 250))


@dataclass
class Cost:
    output: str
    seconds: float
    cpu_seconds: float
    peak_mib: float


class Bench(Scoreboard):
    def __init__(self, programs: Path, folder: Path) -> None:
        super().__init__()
        self.programs = programs
        self.cli = programs / "loadline-cli"
        self.folder = folder
        self.recorder_cost = RecorderCost(programs, folder, self)
        self.window_cost = WindowCost(programs, folder, self)

    def recorder(self) -> None:
        self.recorder_cost.against_top()
        self.recorder_cost.own_figure()

    def accuracy(self) -> None:
        self.recorder_cost.error()
        self.recorder_cost.grid()

    def growth(self) -> None:
        self.recorder_cost.growth()

    def soak(self) -> None:
        days = [list(map(float, line.split())) for line in
                self.measure(self.programs / "loadline-bench-soak", SOAK_INTERVAL).output.splitlines()]
        heap, descriptors, exits, tick = zip(*days)
        print(f"30 days, {sum(exits):.0f} exits; MiB of heap by day: {' '.join(f'{day / 2**20:.0f}' for day in heap)}")
        self.ratio("Soak, most heap, days 21-30 / 11-20", max(heap[20:]) / 2**20, max(heap[10:20]) / 2**20, "MiB", 1.1)
        self.ratio("Soak, descriptors, day 30 / day 1", descriptors[-1], descriptors[0], "open", 1)
        self.ratio("Soak, a tick, days 28-30 / 1-3", statistics.fmean(tick[-3:]), statistics.fmean(tick[:3]), "µs", 1.5)

    def storm(self) -> None:
        self.window_cost.storm()

    def live(self) -> None:
        self.window_cost.against_btop()
        self.window_cost.minimised()
        self.window_cost.memory()
        self.window_cost.first_paint()

    def measure(self, *command: object) -> Cost:
        # A child of this script would start with the script's own peak memory; one of GNU time does not.
        usage = self.folder / "usage"
        start = time.perf_counter()
        output = subprocess.check_output(["time", "-f", "%U %S %M", "-o", usage, *map(str, command)], text=True)
        seconds = time.perf_counter() - start
        user, system, kib = map(float, usage.read_text().split())
        return Cost(output, seconds, user + system, kib / 1024)

    def path(self, ticks: int) -> Path:
        return self.folder / f"{ticks}.loadline"

    def write(self, ticks: int) -> float:
        return float(self.measure(self.programs / "loadline-bench-capture", self.path(ticks), ticks).output)

    def capture(self, ticks: int) -> Path:
        if not self.path(ticks).exists():
            self.write(ticks)
        return self.path(ticks)

    def scan(self, ticks: int) -> float:
        cost = self.measure(self.cli, "report", "--json", self.capture(ticks))
        assert sum(series["count"] for series in json.loads(cost.output)["series"]) == ticks * SERIES
        return cost.cpu_seconds

    def storage(self) -> None:
        for name, work in (("Write", self.write), ("Scan", self.scan)):
            # Ten tenths around the day, so that both sides meet as much of the machine's noise.
            times = [work(ticks) for ticks in [DAY // 10] * 5 + [DAY] + [DAY // 10] * 5]
            day = times.pop(5)
            tenth = sum(times) / len(times)
            self.tell(f"{name}, the day / a tenth", f"{day / tenth:.1f}", "at most 12", day / tenth <= 12,
                      f"{day:.2f} s / {tenth:.2f} s of CPU")
        size = self.capture(DAY).stat().st_size
        each = size / (DAY * SERIES)
        self.tell("Bytes a reading", f"{each:.2f}", "at most 2.5", each <= 2.5, f"{size / 1e6:.0f} MB for the day")

    def export(self) -> None:
        ours, theirs = self.folder / "ours.csv", self.folder / "theirs.csv"
        ticks = EXPORTED_ROWS // SERIES
        cost = self.measure(self.cli, "export", self.capture(ticks), "-o", ours)
        peer = self.measure(sys.executable, Path(__file__).with_name("pandas_to_csv.py"), ours, theirs)
        rows, seconds, their_cpu, version = peer.output.split()
        assert int(rows) == EXPORTED_ROWS
        ours.unlink()
        theirs.unlink()
        # On a busy machine, the clock's ratio alone can flatter either side.
        ratio = min(float(seconds) / cost.seconds, float(their_cpu) / cost.cpu_seconds)
        self.tell("Export, pandas' time / Loadline's", f"{ratio:.1f}", "at least 5", ratio >= 5,
                  f"{float(seconds):.1f} s / {cost.seconds:.2f} s; of CPU {float(their_cpu):.1f} s / "
                  f"{cost.cpu_seconds:.2f} s; pandas {version}")
        for name, options in (("long", []), ("wide", ["--wide"])):
            large, small = (self.measure(self.cli, "export", self.capture(length), "-o", os.devnull, "--format", "csv",
                                         *options).peak_mib for length in (ticks, ticks // 10))
            self.tell(f"Export memory, {name}, 5 M / 0.5 M", f"{large / small:.2f}", "at most 1.1",
                      large / small <= 1.1, f"{large:.1f} MiB / {small:.1f} MiB")

    def logs(self) -> None:
        log, converted = self.folder / "gpu.log", self.folder / "gpu.csv"

        def convert(*command: object) -> tuple[float, int]:
            cost = self.measure(*command, converted)
            with converted.open("rb") as file:
                rows = sum(1 for _ in file)
            converted.unlink()
            return cost.cpu_seconds, rows

        for kind in gpu_logs.POLLS:
            gpu_logs.write(kind, log)
            ours, our_rows = convert(self.cli, "export", log, "-o")
            theirs, their_rows = convert(sys.executable, gpu_logs.__file__, kind, log)
            assert our_rows > their_rows > 0  # Loadline's has a header.
            self.ratio(f"Export / a script, {log.stat().st_size / 1e6:.0f} MB of {kind}", ours, theirs, "s of CPU", 0.5)

    def build(self) -> None:
        build_cost.measure(self.folder / "sources", self)

    def calc(self) -> None:
        faults = spreadsheet.faults(self.cli, self.folder)
        self.tell("Faults in LibreOffice Calc", str(len(faults)), "none", not faults, "; ".join(faults))

    def probe(self) -> None:
        count, bare, checkpoint = map(float, self.measure(self.programs / "loadline-bench-counting").output.split())
        self.tell("Counting an operation in C++", f"{count:.1f} ns", "at most 10 ns", count <= 10,
                  f"a bare atomic add {bare:.1f} ns; a checkpoint {checkpoint / 1000:.0f} µs")

    def ssh(self) -> None:
        if not ssh_traffic.SSHD.exists():
            self.tell("The usual workload over ssh", "no sshd", "at most 10", False, "tools/install-packages servers")
            return
        traffic = ssh_traffic.measure(self.programs, self.folder / "ssh")
        rate = traffic.down_each_second + traffic.up_each_second
        self.tell("The usual workload over ssh", f"{rate:.1f} KiB/s", "at most 10", rate <= 10,
                  f"{traffic.up_each_second:.1f} of it to the host; {traffic.opening:.0f} KiB in the first 5 s")

    def opening(self) -> None:
        capture = self.capture(DAY)
        with own_display() as environment:
            seconds, mib = open_window(self.programs / "loadline", capture, environment)
        self.tell("First picture of the day", f"{seconds:.2f} s", "at most 2 s", seconds <= 2)
        self.tell("The window's peak memory", f"{mib:.0f} MiB", "under 250 MiB", mib < 250)

    def window(self) -> None:
        program, capture = self.programs / "loadline-bench-window", self.folder / "job.loadline"
        pictures = self.programs.parent / "bench-pictures"
        pictures.mkdir(exist_ok=True)
        subprocess.check_call([program, "write", capture])
        with own_display() as environment:
            laps = time_scene(environment, program, "frames", capture, pictures)
            for span in ("minute", "day"):
                peer = statistics.median(laps[f"peer {span}"].cpu)
                for move, target in (("pan", 33), ("zoom", 33), ("cursor", 4)):
                    frames = laps[f"{move} {span}"]
                    figure = percentile_95(frames.cpu)
                    ratio = f"; {statistics.median(frames.cpu) / peer:.2f} of a plain QCustomPlot's {peer:.1f}"
                    self.tell(f"{move.capitalize()}, a {span} in view", f"{figure:.1f} ms", f"at most {target} ms",
                              figure <= target, frames.describe() + (ratio if move != "cursor" else ""))
            for name, processes, threads, target in CROWDS:
                beats = time_scene(environment, program, "stalls", processes, threads, pictures)["stall"]
                self.tell(f"Longest stall, {name}", f"{max(beats.cpu):.0f} ms", f"at most {target} ms",
                          max(beats.cpu) <= target, f"{max(beats.wall):.0f} by the clock; {beats.note}")
        print(f"Pictures of what was timed are in {pictures}")

    def hosts(self) -> None:
        pictures = self.programs.parent / "bench-pictures"
        pictures.mkdir(exist_ok=True)
        with own_display() as environment:
            scenes = time_scene(environment, self.programs / "loadline-bench-window", "hosts", 16, pictures)
        for name, beats in scenes.items():
            self.tell(f"Longest stall, 16 hosts, {name}", f"{max(beats.cpu):.0f} ms", "at most 50 ms",
                      max(beats.cpu) <= 50, f"{max(beats.wall):.0f} by the clock; {beats.note}")


def wait_until_idle(pid: int) -> None:
    """Returns after a second in which the process used under 5 % of a core."""
    while True:
        before = cpu_seconds(pid)
        time.sleep(1)
        if cpu_seconds(pid) - before < 0.05:
            return


def open_window(program: Path, capture: Path, environment: dict[str, str]) -> tuple[float, float]:
    """Seconds from the start of the program to its first picture, and its peak MiB once it has loaded everything."""
    start = time.perf_counter()
    with subprocess.Popen([program, "--verbose", capture], stderr=subprocess.PIPE, text=True,
                          env=environment) as window:
        watchdog = threading.Timer(TIMEOUT, window.kill)
        watchdog.start()
        try:
            assert window.stderr
            log = ""
            while "first picture" not in log:
                if not (line := window.stderr.readline()):
                    sys.exit(f"The window showed no picture:\n{log}")
                log += line
            seconds = time.perf_counter() - start
            wait_until_idle(window.pid)
            status = Path(f"/proc/{window.pid}/status").read_text()
            return seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1024
        finally:
            watchdog.cancel()
            window.kill()


PARTS = {"recorder": Bench.recorder, "accuracy": Bench.accuracy, "growth": Bench.growth, "live": Bench.live,
         "soak": Bench.soak, "storm": Bench.storm,
         "storage": Bench.storage, "export": Bench.export, "calc": Bench.calc, "opening": Bench.opening,
         "window": Bench.window, "hosts": Bench.hosts, "ssh": Bench.ssh, "probe": Bench.probe,
         "logs": Bench.logs, "build": Bench.build}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of a release build, which needs 1 GB of free space")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as folder:
        for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{kind}_HOME"] = f"{folder}/{kind.lower()}"
        bench = Bench(build / "bin", Path(folder))
        for part in dict.fromkeys(arguments.parts or PARTS):
            PARTS[part](bench)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
