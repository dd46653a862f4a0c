"""Real affinity masks, and real cgroups of whichever version has the controller."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest

from cgroups import removed
from harness import TIMEOUT, cli, python, read_csv, record, run_cli, select, values, wait_for_text, wait_until

MIB = 1024 * 1024

# Joins a group, and takes memory until it is killed, as soon as the file "go" is there.
HOG = """
import os, sys, time
open(sys.argv[1], "w").write(str(os.getpid()))
while not os.path.exists("go"):
    time.sleep(0.01)
b"x" * (256 << 20)
"""


@pytest.fixture
def small_group(group):
    return group("memory", {"memory.limit_in_bytes": 32 * MIB, "memory.swappiness": 0},
                 {"memory.max": 32 * MIB, "memory.swap.max": 0})


def holds_file_in(pid, folder):
    """A capture is written in blocks, so this is the first sign that its recorder has found the group."""
    with contextlib.suppress(FileNotFoundError):
        return any(link.readlink().parent == folder for link in Path(f"/proc/{pid}/fd").iterdir())


def kills_in(rows, folder):
    return [row for row in select(rows, "event.oom") if row["note"].endswith(folder.name)]


def test_taskset_shows():
    cpu = max(os.sched_getaffinity(0))
    rows = record("--interval", "50ms", "--", "taskset", "-c", cpu, "sh", "-c",
                  f"until grep -q ',{cpu},process.cpu.affinity' recorded.csv; do sleep 0.05; done")
    last = select(rows, "process.cpu.affinity")[-1]
    assert (last["part"], last["value"]) == (str(cpu), "1")
    assert 0 < values(rows, "watched.cpu.limit")[-1] <= 100


def test_pinned_main_thread_does_not_hide_its_workers_cpus(spawn):
    job = spawn(python("""
import os, sys, threading
threading.Thread(target=sys.stdin.read).start()
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
print(flush=True)
sys.stdin.read()
"""))
    job.stdout.readline()
    rows = record("--pid", job.pid, "--duration", "50ms")
    assert values(rows, "process.cpu.affinity") == [len(os.sched_getaffinity(0))]


def test_quota_of_half_a_core_shows_as_a_limit_and_as_throttling(group, spawn):
    folder = group("cpu", {"cpu.cfs_period_us": 10000, "cpu.cfs_quota_us": 5000, "cpu.shares": 100000},
                   {"cpu.max": "5000 10000", "cpu.weight": 10000})
    job = spawn(["sh", "-c", "while :; do :; done"])
    (folder / "cgroup.procs").write_text(str(job.pid))
    recorder = spawn(cli("record", "-o", "quota.csv", "--pid", job.pid))

    def throttled():
        lines = Path("quota.csv").read_text().splitlines()
        return any(",cgroup.cpu.throttled," in line and ",cgroup.cpu.throttled,0," not in line for line in lines)

    wait_for_text("quota.csv", "cgroup.cpu.throttled")
    wait_until(throttled)
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    rows = read_csv("quota.csv")
    assert {row["part"].rsplit("/")[-1] for row in select(rows, "cgroup.cpu.quota")} == {folder.name}
    for metric in ("cgroup.cpu.quota", "tree.cpu.limit", "watched.cpu.limit"):
        assert set(values(rows, metric)) == {50}
    assert 0 < max(values(rows, "cgroup.cpu.throttled")) <= 100


def test_killed_command_has_one_event_in_its_last_frame_and_in_every_format(small_group, spawn):
    job = python(HOG, small_group / "cgroup.procs")
    Path("go").touch()
    assert spawn(job).wait(TIMEOUT) == -signal.SIGKILL  # From before the watch, so it must not show.
    Path("go").unlink()

    recorder = spawn(cli("record", "-o", "run.loadline", "--interval", "50ms", "--", *job))
    pid = wait_until((small_group / "cgroup.procs").read_text).strip()
    wait_until(lambda: holds_file_in(recorder.pid, small_group))
    Path("go").touch()
    assert recorder.wait(TIMEOUT) == 128 + signal.SIGKILL

    for source, target in (("run.loadline", "a.csv"), ("a.csv", "b.loadline"), ("b.loadline", "b.csv"),
                           ("b.csv", "trace.json")):
        assert run_cli("export", source, "-o", target).returncode == 0
    rows = read_csv("a.csv")
    (kill,) = kills_in(rows, small_group)
    assert kill["note"].startswith("Out of memory: a process was killed in cgroup /")
    assert float(kill["elapsed_s"]) <= float(select(rows, "event.exit", pid=pid)[0]["elapsed_s"])
    assert kills_in(read_csv("b.csv"), small_group) == [kill]
    trace = json.loads(Path("trace.json").read_text())
    assert [event["cat"] for event in trace if event.get("name") == kill["note"]] == ["oom"]
    assert 32 * MIB in values(rows, "cgroup.memory.limit") and 32 * MIB in values(rows, "tree.memory.limit")


def test_kill_is_found_though_the_group_is_removed_before_the_next_tick(small_group, spawn):
    job = spawn(python(HOG, small_group / "cgroup.procs"))
    wait_until((small_group / "cgroup.procs").read_text)
    recorder = spawn(cli("record", "-o", "run.csv", "--pid", job.pid))
    wait_for_text("run.csv", "cgroup.memory.limit")
    recorder.send_signal(signal.SIGSTOP)
    Path("go").touch()
    assert job.wait(TIMEOUT) == -signal.SIGKILL
    wait_until(lambda: removed(small_group))
    recorder.send_signal(signal.SIGCONT)
    assert recorder.wait(TIMEOUT) == 0
    assert kills_in(read_csv("run.csv"), small_group)
