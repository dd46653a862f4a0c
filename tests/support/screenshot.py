#!/usr/bin/python3
"""Regenerates docs/images/window.png: the real window, watching a training job on a simulated two-GPU machine.

Needs Xvfb, xdotool and ImageMagick, and the targets loadline and fake-nvml. The DRAM track needs the right to count
perf events machine-wide. Nothing of the real machine is read, so none of its processes or paths can show.
"""

import argparse
import contextlib
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
CORES = 16
MIB = 1024  # In the kB of /proc.

# Cores in use, by seconds since the start.
Load = Callable[[float], float]


def phases(loading: float, training: float, validating: float, saving: float) -> Load:
    """Follows the epochs of the scenario two_gpus.json."""
    def load(seconds: float) -> float:
        at = seconds % 20
        return loading if at < 2 or at >= 18.5 else training if at < 13 else validating if at < 17 else saving
    return load


def steady(cores: float) -> Load:
    return lambda seconds: cores


def taking_turns(turn: int, load: Load) -> Load:
    return lambda seconds: load(seconds) * (1 if (seconds + turn * 0.9) % 1.8 < 1.1 else 0.25)


@dataclass
class Process:
    pid: int
    parent: int
    command: str
    mib: float
    threads: dict[str, Load] = field(default_factory=dict)
    name: str = ""

    def __post_init__(self) -> None:
        self.name = self.name or Path(self.command.split()[0]).name
        self.threads = self.threads or {self.name: steady(0)}


def worker(number: int) -> Process:
    load = taking_turns(number, phases(0.98, 0.85, 0.4, 0))
    return Process(4170 + 10 * number, 4121, "python train.py", 1900 + 140 * number, {"pt_data_worker": load},
                   "pt_data_worker")


PROCESSES = [
    Process(1, 0, "/sbin/init", 13, name="systemd"),
    Process(512, 1, "/lib/systemd/systemd-journald", 48, name="systemd-journal"),
    Process(731, 1, "/usr/bin/dbus-daemon --system", 5),
    Process(744, 1, "/usr/sbin/chronyd", 3),
    Process(760, 1, "/usr/sbin/cron -f", 2),
    Process(802, 1, "/usr/bin/containerd", 61, {"containerd": steady(0.01)}),
    Process(815, 1, "/usr/bin/node_exporter", 24, {"node_exporter": steady(0.02)}),
    Process(850, 1, "/usr/sbin/sshd -D", 9),
    Process(2210, 850, "sshd: ada@pts/0", 7, name="sshd"),
    Process(2216, 2210, "-bash", 5, name="bash"),
    Process(3050, 2216, "rsync -a shards/ /scratch/shards/", 38, {"rsync": steady(0.14)}),
    Process(2301, 1, "tmux new -s train", 6, name="tmux: server"),
    Process(2302, 2301, "-bash", 5, name="bash"),
    Process(2340, 2301, "tensorboard --logdir runs", 410, {"tensorboard": steady(0.03)}),
    Process(4121, 2302, "python train.py --config vit_large.yaml", 9400, {
        "python": phases(0.2, 0.93, 0.7, 0.35),
        "pt_autograd_0": phases(0, 0.62, 0, 0),
        "pt_autograd_1": phases(0, 0.48, 0, 0),
        "pin_memory": phases(0.5, 0.3, 0.15, 0),
        "checkpoint": phases(0, 0, 0, 0.97),
    }),
    *map(worker, range(3)),
    Process(4200, 1, "tritonserver --model-repository /models", 5200, {"tritonserver": steady(0.22)}),
]


class Machine:
    """A /proc and a /sys below `root`, whose counters advance() moves on."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, int] = {}
        self.cpu_seconds = {(process.pid, name): 1.0 for process in PROCESSES for name in process.threads}
        self.write("proc/sys/kernel/hostname", "node7")
        for process in PROCESSES:
            self.write(f"proc/{process.pid}/cmdline", process.command.replace(" ", "\0"))
        self.write("proc/1/schedstat", "1000 1000 1")
        (root / "proc/self/ns").mkdir(parents=True)
        (root / "proc/self/ns/pid").symlink_to("pid:[4026531836]")  # The host's, so the driver's PIDs get names.
        self.add_memory_controller()
        self.advance(0, 0, PROCESSES)

    def write(self, path: str, text: str) -> None:
        """In place, so that a descriptor kept open sees the new text. No text here is shorter than the one before."""
        if path not in self.files:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            self.files[path] = os.open(self.root / path, os.O_WRONLY | os.O_CREAT, 0o644)
        os.pwrite(self.files[path], text.encode(), 0)

    def add_memory_controller(self) -> None:
        """The software PMU (type 1) counts 10^9 a second, so each scale is a rate in GB/s."""
        pmu = "sys/bus/event_source/devices/uncore_imc_0"
        self.write("sys/devices/system/cpu/cpu0/topology/physical_package_id", "0")
        self.write(f"{pmu}/type", "1")
        self.write(f"{pmu}/cpumask", "0")
        for event, scale in (("cas_count_read", 96), ("cas_count_write", 41)):
            self.write(f"{pmu}/events/{event}", "config=0")
            self.write(f"{pmu}/events/{event}.scale", str(scale))
            self.write(f"{pmu}/events/{event}.unit", "B")

    def advance(self, now: float, step: float, processes: list[Process]) -> None:
        for process in processes:
            self.advance_process(process, now, step)
        busy = int(100 * sum(self.cpu_seconds.values()))
        idle = 1_000_000 + int(100 * now * CORES) - busy
        self.write("proc/stat", f"cpu {busy:12} 0 0 {idle:12}\n" + "".join(f"cpu{n} 0 0 0 0\n" for n in range(CORES)))
        self.write("proc/meminfo", f"MemTotal: {256 << 20} kB\nMemAvailable: {190 << 20} kB\n")

    def advance_process(self, process: Process, now: float, step: float) -> None:
        resident = int(process.mib * MIB * (1 + now / 400 if process.pid == 4121 else 1))

        def stat(task: int, name: str, seconds: float) -> str:
            return (f"{task} ({name}) S {process.parent} 0 0 0 0 0 0 0 0 0 {int(seconds * 100)} 0 0 0 20 0 "
                    f"{len(process.threads)} 0 {task} 0 {resident // 4}" + " 0" * 28)

        for tid, (name, load) in enumerate(process.threads.items(), process.pid):
            wobble = random.Random(f"{tid} {int(now * 3)}").uniform(0.88, 1)
            self.cpu_seconds[process.pid, name] += load(now) * wobble * step
            seconds = self.cpu_seconds[process.pid, name]
            self.write(f"proc/{process.pid}/task/{tid}/schedstat", f"{int(seconds * 1e9)} {int(seconds * 8e6)} 1")
            if step == 0:
                self.write(f"proc/{process.pid}/task/{tid}/stat", stat(tid, name, seconds))
        total = sum(self.cpu_seconds[process.pid, name] for name in process.threads)
        self.write(f"proc/{process.pid}/stat", stat(process.pid, process.name, total))
        sizes = {"VmHWM": resident, "VmRSS": resident, "RssAnon": resident * 9 // 10, "VmSwap": 0}
        self.write(f"proc/{process.pid}/status", f"Name:\t{process.name}\nTgid:\t{process.pid}\nUid:\t0\n"
                   + "".join(f"{key}:\t{size} kB\n" for key, size in sizes.items()))

    def run(self, until: Callable[[float], bool]) -> None:
        busy = [process for process in PROCESSES if any(load(5) > 0 for load in process.threads.values())]
        start = time.monotonic()
        now = 0.0
        while not until(now):
            time.sleep(0.004)
            before, now = now, time.monotonic() - start
            self.advance(now, now - before, busy)


@contextlib.contextmanager
def running(command: list[str], environment: dict[str, str]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def photograph(machine: Machine, window: list[str], environment: dict[str, str], output: Path) -> None:
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp"], environment) as xvfb:
        assert xvfb.stdout is not None
        environment = {**environment, "DISPLAY": ":" + xvfb.stdout.readline().strip(), "QT_QPA_PLATFORM": "xcb"}
        with running(window, environment):
            find = ["search", "--sync", "--onlyvisible", "--name", "node7"]
            with running(["xdotool", "mousemove", "1919", "1199", *find, "windowsize", "1680", "1150"], environment):
                machine.run(until=lambda now: now > 68)
            found = subprocess.check_output(["xdotool", *find], env=environment, text=True, timeout=10).strip()
            output.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["import", "-window", found, "-strip", str(output)], env=environment, check=True, timeout=30)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build/release", help="the build folder")
    parser.add_argument("--output", type=Path, default=REPOSITORY / "docs/images/window.png")
    parser.add_argument("--show", action="store_true", help="open the window on this display, and take no picture")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder) / "root")
        environment = {
            **os.environ,
            **{f"XDG_{kind}_HOME": folder for kind in ("CACHE", "CONFIG", "STATE")},
            **({} if options.show else {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={folder}/no-bus"}),
            "LD_LIBRARY_PATH": str(options.build.resolve() / "fake-nvml"),
            "LOADLINE_FAKE_NVML": str(REPOSITORY / "tests/support/fake_nvml/scenarios/two_gpus.json"),
            "TRAINER_PID": "4121",
            "SERVER_PID": "4200",
        }
        window = [str(options.build / "bin/loadline"), "--sysroot", str(machine.root)]
        if options.show:
            with running(window, environment) as process:
                machine.run(until=lambda now: process.poll() is not None)
        else:
            photograph(machine, window, environment, options.output)


if __name__ == "__main__":
    main()
