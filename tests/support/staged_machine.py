"""A /proc and a /sys for --sysroot, whose processes follow a script."""

import contextlib
import os
import random
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

MIB = 1024  # In the kB of /proc.
IO_KEYS = ("rchar", "wchar", "syscr", "syscw", "read_bytes", "write_bytes", "cancelled_write_bytes")
WOBBLE = [random.Random(seed).random() for seed in range(997)]

# Cores in use, by seconds since the start.
Load = Callable[[float], float]


def steady(cores: float) -> Load:
    return lambda seconds: cores


@dataclass
class Process:
    pid: int
    parent: int
    command: str
    mib: float
    threads: dict[str, Load] = field(default_factory=dict)
    name: str = ""
    waiting: float = 0.008  # Seconds in the run queue for each second on a core.

    def __post_init__(self) -> None:
        self.name = self.name or Path(self.command.split()[0]).name
        self.threads = self.threads or {self.name: steady(0)}


class StagedMachine:
    """A /proc and a /sys below `root`, whose counters advance() moves on."""

    def __init__(self, root: Path, processes: list[Process], cores: int, dram: bool) -> None:
        self.root = root
        self.processes = processes
        self.cores = cores
        self.files: dict[str, int] = {}
        self.cpu_seconds = {(process.pid, name): 1.0 for process in processes for name in process.threads}
        self.write("proc/sys/kernel/hostname", "node7")
        for process in processes:
            self.write(f"proc/{process.pid}/cmdline", process.command.replace(" ", "\0"))
            self.write(f"proc/{process.pid}/io", "".join(f"{key}: 0\n" for key in IO_KEYS))
        self.write("proc/1/schedstat", "1000 1000 1")
        (root / "proc/self/ns").mkdir(parents=True)
        (root / "proc/self/ns/pid").symlink_to("pid:[4026531836]")  # The host's, so the driver's PIDs get names.
        if dram:
            self.add_memory_controller()
        self.advance(0, 0, processes)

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
        idle = 1_000_000 + int(100 * now * self.cores) - busy
        cores = "".join(f"cpu{number} 0 0 0 0\n" for number in range(self.cores))
        self.write("proc/stat", f"cpu {busy:12} 0 0 {idle:12}\n{cores}")
        self.write("proc/meminfo", f"MemTotal: {256 << 20} kB\nMemAvailable: {190 << 20} kB\n")

    def advance_process(self, process: Process, now: float, step: float) -> None:
        resident = int(process.mib * MIB * (1 + now / 400 if process.pid == 4121 else 1))

        def stat(task: int, name: str, seconds: float) -> str:
            return (f"{task} ({name}) S {process.parent} 0 0 0 0 0 0 0 0 0 {int(seconds * 100)} 0 0 0 20 0 "
                    f"{len(process.threads)} 0 {task} 0 {resident // 4}" + " 0" * 28)

        for number, (name, load) in enumerate(process.threads.items()):
            tid = process.pid if number == 0 else process.pid * 10 + number
            wobble = 0.88 + 0.12 * WOBBLE[(tid * 37 + int(now * 3)) % len(WOBBLE)]
            self.cpu_seconds[process.pid, name] += load(now) * wobble * step
            seconds = self.cpu_seconds[process.pid, name]
            waited = seconds * process.waiting
            self.write(f"proc/{process.pid}/task/{tid}/schedstat", f"{int(seconds * 1e9)} {int(waited * 1e9)} 1")
            if step == 0:
                self.write(f"proc/{process.pid}/task/{tid}/stat", stat(tid, name, seconds))
        total = sum(self.cpu_seconds[process.pid, name] for name in process.threads)
        self.write(f"proc/{process.pid}/stat", stat(process.pid, process.name, total))
        sizes = {"VmHWM": resident, "VmRSS": resident, "RssAnon": resident * 9 // 10, "VmSwap": 0}
        self.write(f"proc/{process.pid}/status", f"Name:\t{process.name}\nTgid:\t{process.pid}\nUid:\t0\n"
                   + "".join(f"{key}:\t{size} kB\n" for key, size in sizes.items()))

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        def count() -> None:
            busy = [process for process in self.processes if any(load(5) > 0 for load in process.threads.values())]
            pause = max(0.004, len(self.cpu_seconds) * 6e-5)
            start = time.monotonic()
            now = 0.0
            while not stop.wait(pause):
                before, now = now, time.monotonic() - start
                self.advance(now, now - before, busy)

        stop = threading.Event()
        counter = threading.Thread(target=count)
        counter.start()
        try:
            yield
        finally:
            stop.set()
            counter.join()
            for descriptor in self.files.values():
                os.close(descriptor)
