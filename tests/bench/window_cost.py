"""What the live window costs, beside btop, qps and the recorder."""

import mmap
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from monitors import btop, check_alive, cpu_seconds, pss_mib, running, side_by_side
from scenes import own_display
from scoreboard import Scoreboard
from workloads import LARGE, USUAL

STORM = ("nice", "stress-ng", "--fork", 1, "--fork-max", 16, "--pthread", 1, "--pthread-max", 64)
STARTS = 5
FULL_CHARTS = 50  # Seconds that, with the warm-up, fill the minute in view.
TIMEOUT = 60  # Seconds.


@contextmanager
def desktop(*options: str) -> Iterator[dict[str, str]]:
    """A display with a window manager, without which nothing can be minimised."""
    with own_display(*options) as environment, own_bus() as address:
        environment["DBUS_SESSION_BUS_ADDRESS"] = address
        with running("openbox", environment=environment):
            time.sleep(0.5)
            yield environment


@contextmanager
def own_bus() -> Iterator[str]:
    """qps does not start without one."""
    with subprocess.Popen(["dbus-daemon", "--session", "--nofork", "--print-address"], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as bus:
        try:
            assert bus.stdout
            yield bus.stdout.readline().strip()
        finally:
            bus.terminate()


class WindowCost:
    def __init__(self, programs: Path, folder: Path, board: Scoreboard) -> None:
        self.programs = programs
        self.folder = folder
        self.board = board

    def window(self, job: int) -> list[object]:
        return [self.programs / "loadline", "--pid", job, "--interval", "1s"]

    def against_btop(self) -> None:
        for name, workload, most in (("usual", USUAL, 1), ("large", LARGE, 1 / 3)):
            with workload.running(self.programs) as job, desktop() as environment, btop() as peer, \
                    running(*self.window(job), environment=environment) as window:
                time.sleep(FULL_CHARTS)
                ours, theirs = side_by_side(window, peer)
            self.board.ratio(f"Window / btop, {name}", ours.cpu_percent, theirs.cpu_percent, "% of a core", most)

    def minimised(self) -> None:
        with USUAL.running(self.programs) as job, desktop() as environment, \
                running(*self.window(job), environment=environment) as window, \
                running(self.programs / "loadline-cli", "record", "--pid", job, "--interval", "1s", "--force", "-o",
                        self.folder / "recorded.loadline") as recorder:
            subprocess.run(["xdotool", "search", "--sync", "--onlyvisible", "--name", "Loadline$", "sleep", "2",
                            "windowminimize", "--sync"], env=environment, check=True, timeout=TIMEOUT)
            ours, theirs = side_by_side(window, recorder)
        self.board.ratio("Window minimised / recorder", ours.cpu_percent, theirs.cpu_percent, "% of a core", 1.5)

    def memory(self) -> None:
        sizes = []
        with USUAL.running(self.programs) as job:
            # In turn, since PSS would halve the libraries that the two share.
            for command in (self.window(job), ["qps"]):
                with desktop() as environment, running(*command, environment=environment) as window:
                    sizes.append(side_by_side(window)[0].pss_mib)
        self.board.ratio("Window / qps, memory", sizes[0], sizes[1], "MiB", 1.25)

    def storm(self) -> None:
        """Twenty minutes of the window, watching processes and threads that come and go by the thousand."""
        minutes = []
        with running(*STORM) as storm, desktop() as environment, \
                running(self.programs / "loadline", "--pid", storm.pid, environment=environment) as window:
            for _ in range(20):
                before = cpu_seconds(window.pid)
                time.sleep(60)
                check_alive([storm, window])
                minutes.append((pss_mib(window.pid), len(os.listdir(f"/proc/{window.pid}/fd")),
                                (cpu_seconds(window.pid) - before) / 0.6))
                print("{:.0f} MiB, {} descriptors, {:.1f} % of a core".format(*minutes[-1]), flush=True)
        for (name, unit, most), figures in zip((("memory", "MiB", 1.1), ("descriptors", "open", 1.5),
                                                ("CPU", "% of a core", 1.25)), zip(*minutes)):
            self.board.ratio(f"Storm, {name}, minutes 16-20 / 11-15", statistics.fmean(figures[15:]),
                             statistics.fmean(figures[10:15]), unit, most)

    def first_paint(self) -> None:
        for name, workload in (("usual", USUAL), ("large", LARGE)):
            with workload.running(self.programs) as job:
                laps = [(self.seconds_to_paint(self.window(job)), self.seconds_to_paint(["qps"]))
                        for _ in range(STARTS)]
            ours, theirs = map(statistics.median, zip(*laps))
            self.board.ratio(f"First paint / qps's, {name}", ours, theirs, "s", 1)

    def seconds_to_paint(self, command: list[object]) -> float:
        """Until the X server's own picture has the many shades of drawn text in the middle of the screen, where the
        window manager puts a window. An unpainted one has a single shade."""
        with desktop("-fbdir", str(self.folder)) as environment, open(self.folder / "Xvfb_screen0", "rb") as file, \
                mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as screen, memoryview(screen) as bytes_:
            start = time.perf_counter()
            with running(*command, environment=environment):
                while len(set(bytes_[-1920 * 640 * 4:-1920 * 440 * 4].cast("I")[::53])) < 16:
                    if time.perf_counter() - start > TIMEOUT:
                        sys.exit(f"{command[0]} painted nothing.")
                    time.sleep(0.004)
                return time.perf_counter() - start
