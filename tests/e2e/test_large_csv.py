"""The CSV of a long build, with far more series in all than at one time, reads back."""

import itertools
from pathlib import Path

from harness import TIMEOUT, read_csv, run_cli, select, values

CORES = 20


def write_build(steps, parts, exits=True):
    """Each step has one reading of each part, which its exit comes before. PID 1 is there throughout."""
    with open("build.csv", "w") as file:
        file.write("elapsed_s,pid,process,started_s,part,metric,value,note\n1,1,make,1,,process.cpu,,denied: no\n")
        for tick in range(1, steps // CORES + 1):
            pids = range(tick * CORES, (tick + 1) * CORES)
            file.writelines(f"{tick + 0.5},{pid},cc,{tick},,event.exit,,\n" for pid in pids if exits)
            file.write(f"{tick + 1},1,make,1,,process.threads,1,\n")
            file.writelines(f"{tick + 1},{pid},cc,{tick},{part},process.cpu,{pid},\n"
                            for pid, part in itertools.product(pids, range(parts)))


def export(source, target, *options):
    result = run_cli("export", source, "-o", target, *options, timeout=4 * TIMEOUT)
    assert result.returncode == 0, result.stderr


def test_a_build_of_36000_steps_reads_back():
    write_build(36_000, 14)
    export("build.csv", "last.csv", "--from", "1800.2")
    rows = read_csv("last.csv")
    assert values(rows, "process.cpu", part=13, process="cc") == list(range(36_000, 36_020))
    assert select(rows, "process.cpu", pid=1)[0]["note"] == "denied: no"


def test_nothing_is_lost_where_ended_series_are_forgotten():
    write_build(2_000, 10, exits=False)
    with open("build.csv", "a") as file:
        file.write("102,20,cc,1,0,process.cpu,7,\n")  # The first step was only silent.
    export("build.csv", "first.csv")
    export("first.csv", "second.csv")
    assert Path("first.csv").read_bytes() == Path("second.csv").read_bytes()
    rows = read_csv("second.csv")
    assert len(values(rows, "process.cpu", process="cc")) == 20_001
    assert values(rows, "process.cpu", pid=20, part=0) == [20, 7]


def test_a_wide_csv_may_be_wider_than_any_other():
    filler = "," * 200_000
    long_name = "x" * (17 << 20)
    Path("wide.csv").write_text(f"time,elapsed_s,cpu.utilization [%]{filler}{long_name},dram.total device=all\n"
                                f"2026-03-21T14:15:00.250Z,0.250,12.5{filler},99\n")
    export("wide.csv", "long.csv")
    rows = read_csv("long.csv")
    assert (values(rows, "cpu.utilization"), values(rows, "dram.total")) == ([12.5], [99])
