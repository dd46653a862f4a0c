"""Writes long logs of nvidia-smi. Run with KIND LOG CSV, it is a script such as people convert them with."""

import csv
import random
import re
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

GPUS = 8
POLLS = {"tables": 25_000, "dmon": 200_000}
RULE = "+" + "-" * 77 + "+\n"
FIGURES = re.compile(r"\| *(\d+)% +(\d+)C +P\d+ +(\d+)W / (\d+)W \| +(\d+)MiB / (\d+)MiB \| +(\d+)%")
PROCESS = re.compile(r"\| +(\d+) +(\d+) +C +\S+ +(\d+)MiB")


def table(time: datetime, noise: random.Random) -> Iterator[str]:
    yield f"{time.ctime()}\n{RULE}| NVIDIA-SMI 440.33.01    Driver Version: 440.33.01    CUDA Version: 10.2     |\n"
    yield "| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |\n"
    yield "| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |\n"
    for gpu in range(GPUS):
        yield f"|   {gpu}  Example Card        Off  | 00000000:0{gpu}:00.0 Off |                  N/A |\n"
        yield (f"| 40%   {noise.randint(40, 80)}C    P2   {noise.randint(100, 250)}W / 250W |  "
               f"{noise.randint(10000, 16000)}MiB / 16160MiB |    {noise.randint(0, 100):3}%      Default |\n{RULE}")
    yield f"\n{RULE}| Processes:{'GPU Memory':>65} |\n|  GPU       PID   Type   Process name{'Usage':>34}      |\n"
    for gpu in range(GPUS):
        yield f"|    {gpu}      400{gpu}      C   {'python':42}{noise.randint(9000, 9999):5}MiB |\n"
    yield RULE


def dmon(time: datetime, noise: random.Random) -> Iterator[str]:
    if time.second == 0:
        yield "#Date       Time        gpu    pwr  gtemp     sm    mem   pclk     fb\n"
    for gpu in range(GPUS):
        yield f" {time:%Y%m%d   %H:%M:%S}  {gpu:5}{''.join(f'{noise.randint(0, 100):7}' for _ in range(6))}\n"


def write(kind: str, path: Path) -> None:
    noise = random.Random(1)
    with path.open("w") as log:
        for poll in range(POLLS[kind]):
            log.writelines((table if kind == "tables" else dmon)(datetime(2026, 1, 5) + timedelta(seconds=poll), noise))


def readings(kind: str, path: str) -> Iterator[tuple[str, int, int, int]]:
    time, gpu = "", 0
    with open(path) as log:
        for line in log:
            if kind == "dmon":
                if not line.startswith("#"):
                    date, clock, index, *cells = line.split()
                    yield from ((f"{date} {clock}", int(index), at, int(cell)) for at, cell in enumerate(cells))
            elif line[0].isalpha():
                time, gpu = datetime.strptime(line.strip(), "%c").isoformat(), 0
            elif found := FIGURES.match(line):
                yield from ((time, gpu, at, int(cell)) for at, cell in enumerate(found.groups()))
                gpu += 1
            elif found := PROCESS.match(line):
                yield time, int(found[1]), int(found[2]), int(found[3])


if __name__ == "__main__":
    with open(sys.argv[3], "w", newline="") as output:
        csv.writer(output).writerows(readings(*sys.argv[1:3]))
