"""Tallies the findings on programs that the rules were not tuned on: verdicts.py BUILD_FOLDER [WORD].

Run it on a quiet machine with two cores or more. WORD keeps the cases whose name holds it.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
COMPILE = f"g++ -std=c++20 -O2 -I'{REPOSITORY}' -c -o /dev/null"
SOURCES = f"ls '{REPOSITORY}'/core/history/*.cpp '{REPOSITORY}'/core/analysis/*.cpp"


class Case(NamedTuple):
    name: str
    command: str
    expected: str | None
    seconds: int = 8


CASES = [
    Case("stress-ng, one worker", "stress-ng --cpu 1", "single-thread-bound"),
    Case("stress-ng, a worker for each core", f"stress-ng --cpu {CORES}", None),
    Case("stress-ng, four workers for each core", f"stress-ng --cpu {4 * CORES}", "cpu-contention"),
    Case("stress-ng, four workers on one core", "taskset -c 0 stress-ng --cpu 4", "cpu-contention"),
    Case("stress-ng, one worker at 40 %", "stress-ng --cpu 1 --cpu-load 40", None),
    Case("stress-ng, two workers at 50 %", "stress-ng --cpu 2 --cpu-load 50", None),
    Case("stress-ng, synchronous writes", "stress-ng --hdd 1 --hdd-bytes 64m --hdd-opts dsync", "io-bound"),
    Case("stress-ng, mapping and unmapping", f"stress-ng --vm {CORES} --vm-bytes 128m", None, 33),
    Case("g++, one file at a time", f"{SOURCES} | xargs -d '\\n' -n1 {COMPILE}", "single-thread-bound"),
    Case("g++, a file for each core", f"{SOURCES} | xargs -d '\\n' -n1 -P{CORES} {COMPILE}", None),
    Case("xz, one thread", "xz -T1 -3 < /dev/urandom > /dev/null", "single-thread-bound", 33),
    Case("xz, a thread for each core", f"xz -T{CORES} -1 < /dev/urandom > /dev/null", None),
    Case("xz, four threads for each core", f"xz -T{4 * CORES} -1 < /dev/urandom > /dev/null", "cpu-contention"),
]


def findings(cli: Path, case: Case) -> tuple[dict[str, str], float]:
    """Each finding's sentence by its id, and the cores that other programs used meanwhile."""
    # /tmp may be in memory, where no write waits.
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        subprocess.run([str(cli), "record", "-o", "run.loadline", "--", "timeout", str(case.seconds), "sh", "-c",
                        case.command], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        report = json.loads(subprocess.check_output([str(cli), "report", "--json", "run.loadline"], cwd=folder))
    if report["duration_s"] < 5:
        sys.exit(f"{case.name}: ended too soon to be judged. Is it installed?")
    mean = {series["metric"]: series["mean"] or 0 for series in report["series"] if not series["part"]}
    others = max(mean["cpu.utilization"] * (os.cpu_count() or CORES) - mean["tree.cpu"], 0) / 100
    return {finding["id"]: finding["summary"] for finding in report["findings"]}, others


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cli = Path(sys.argv[1]).resolve() / "bin/loadline-cli"
    tally: Counter[str] = Counter()
    for case in CASES:
        if all(word in case.name for word in sys.argv[2:]):
            found, others = findings(cli, case)
            missed = case.expected and not found
            verdict = "wrong" if found.keys() - {case.expected} else "missed" if missed else "right"
            tally[verdict] += 1
            print(f"{verdict:6} {case.name}: expected {case.expected or 'none'}, found {found or 'none'}; "
                  f"other programs used {others:.1f} cores", flush=True)
    print(", ".join(f"{tally[verdict]} {verdict}" for verdict in ("right", "missed", "wrong")))


if __name__ == "__main__":
    main()
