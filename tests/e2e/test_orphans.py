"""A worker that its script has detached still counts in the run, and is reaped."""

import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from harness import TIMEOUT, cli, parse_csv, read_csv, run, select, values, wait_for_text, wait_until
from window_driver import export_until, focus, loadline, log, press

MIB = 1024 * 1024
RECORD = cli("record", "-o", "run.csv")
DETACHED = {"setsid": "setsid -f {}", "subshell": "({} &)"}

# Uses 0.3 s of CPU and 64 MiB, writes 8 MiB, and puts its PID and CPU time in NAME.done. It ends at NAME.end.
WORKER = """
import os, sys, time
name = sys.argv[1]
held = b"x" * (64 << 20)
open(name + ".data", "wb").write(held[:8 << 20])
while time.process_time() < 0.3:
    pass
print(os.getpid(), time.process_time(), file=open(name + ".part", "w"), flush=True)
os.rename(name + ".part", name + ".done")
while not os.path.exists(name + ".end"):
    time.sleep(0.1)
os._exit(0)
"""


@pytest.fixture(autouse=True)
def workers(own_folders):
    """They are outside the process group that the end of a test kills."""
    Path("worker.py").write_text(WORKER)
    yield
    for name in "ab":
        Path(f"{name}.end").touch()


def worker(name="a"):
    return shlex.join([sys.executable, "-S", "worker.py", name])


def finished(name="a"):
    """The worker's PID and CPU seconds."""
    wait_until(Path(f"{name}.done").exists)
    pid, seconds = Path(f"{name}.done").read_text().split()
    return int(pid), float(seconds)


def rows_so_far():
    return parse_csv(Path("run.csv").read_text().rpartition("\n")[0])


def integral(rows, metric, **columns):
    """Over seconds. Each reading covers the time since the tick before it."""
    ticks = [float(row["elapsed_s"]) for row in select(rows, "monitor.ticks.missed")]
    spans = {tick: tick - before for before, tick in zip([0, *ticks], ticks)}
    return sum(float(row["value"]) * spans[float(row["elapsed_s"])] for row in select(rows, metric, **columns))


@pytest.mark.parametrize("detach", DETACHED)
def test_a_detached_worker_is_in_the_totals_and_does_not_delay_the_exit(spawn, detach):
    script = DETACHED[detach].format(worker() + " >/dev/null 2>&1") + "; read line; exit 7"
    recorder = spawn([*RECORD, "--interval", "100ms", "--", "sh", "-c", script])
    pid, seconds = finished()
    wait_until(lambda: values(rows_so_far(), "tree.memory.anonymous")[-1:] > [64 * MIB])
    recorder.stdin.close()
    assert recorder.wait(TIMEOUT) == 7
    os.kill(pid, 0)

    rows = read_csv("run.csv")
    assert {row["process"] for row in select(rows, "tree.cpu")} == {"sh"}
    assert values(rows, "process.cpu", pid=pid)
    assert integral(rows, "tree.cpu") / 100 == pytest.approx(seconds, abs=0.08)


@pytest.mark.parametrize("seen", [True, False], ids=["seen", "between two ticks"])
def test_a_worker_that_ends_is_reaped_and_counted_once(spawn, disk, seen):
    script = f"setsid -f {worker()}; read line"
    recorder = spawn([*RECORD, "--interval", "100ms" if seen else "1h", "--", "sh", "-c", script])
    pid, seconds = finished()
    if seen:
        wait_for_text("run.csv", f",{pid},")
    Path("a.end").touch()
    wait_until(lambda: not Path(f"/proc/{pid}").exists())
    recorder.stdin.close()
    recorder.wait(TIMEOUT)

    rows = read_csv("run.csv")
    assert integral(rows, "tree.cpu") / 100 == pytest.approx(seconds, abs=0.08)
    if not seen:
        assert integral(rows, "tree.disk.write") == pytest.approx(8 * MIB, rel=0.4)


def test_a_child_from_before_the_launch_is_no_part_of_the_run(spawn):
    recorder = spawn(["sh", "-c", f'{worker()} & exec "$@"', "sh", *RECORD, "--", "cat"])
    pid, seconds = finished()
    wait_for_text("run.csv", "tree.cpu")
    Path("a.end").touch()
    wait_until(lambda: not Path(f"/proc/{pid}").exists())
    recorder.stdin.close()
    assert recorder.wait(TIMEOUT) == 0
    assert integral(read_csv("run.csv"), "tree.cpu") / 100 < seconds / 3


def test_as_pid_1_the_recorder_reaps_orphans(spawn):
    if run(["unshare", "-pf", "--mount-proc", "true"]).returncode != 0:
        pytest.skip("needs privilege: to make a PID namespace")
    script = "for n in 1 2 3; do (sleep 0 & echo $! >> pids); done; " \
             "for pid in $(cat pids); do while [ -e /proc/$pid ]; do sleep 0.05; done; done; exit $((PPID + 6))"
    assert spawn(["unshare", "-pf", "--mount-proc", *RECORD, "--", "sh", "-c", script]).wait(TIMEOUT) == 7


@pytest.mark.parametrize("detach", DETACHED)
def test_a_worker_detached_by_a_watched_process_is_found(spawn, detach):
    job = spawn(["sh", "-c", "read line; " + DETACHED[detach].format(worker()) + "; read line"])
    recorder = spawn([*RECORD, "--interval", "250ms", "--pid", str(job.pid)])
    wait_for_text("run.csv", "tree.cpu")
    print(file=job.stdin, flush=True)
    pid, _ = finished()
    wait_for_text("run.csv", f",{pid},")
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(TIMEOUT) == 0
    assert {row["pid"] for row in select(read_csv("run.csv"), "tree.cpu")} == {str(job.pid)}


@pytest.mark.window
@pytest.mark.usefixtures("no_display")
def test_the_window_follows_a_worker_that_detaches_after_the_command_has_ended(x_server, spawn):
    Path("later.sh").write_text(f"until [ -e go ]; do sleep 0.1; done; setsid -f {worker()}")
    spawn(loadline("--interval", "100ms", "--", "setsid", "-f", "sh", "later.sh"))
    try:
        wait_for_text(log(), "exited with status 0")
    finally:
        Path("go").touch()
    pid, _ = finished()
    export_until(lambda rows: values(rows, "tree.memory.anonymous", pid=pid)[-1:] > [64 * MIB])


@pytest.mark.window
@pytest.mark.usefixtures("no_display")
def test_each_of_a_windows_launches_keeps_its_own_worker(x_server, spawn):
    for name in "ab":
        Path(f"{name}.sh").write_text(f"echo $$ > {name}.pid; until [ -e go ]; do sleep 0.1; done\n"
                                      f"setsid -f env -i {worker(name)} >/dev/null 2>&1\n"
                                      f"until [ -e {name}.end ]; do sleep 0.1; done")
    spawn(loadline("--interval", "100ms", "--", "sh", "a.sh"))
    press("ctrl+r")
    focus("Launch a Command")
    run(["xdotool", "type", "sh b.sh"], check=True)
    run(["xdotool", "key", "Return"], check=True)
    wait_for_text("b.pid", "\n")
    Path("go").touch()
    scripts = [Path(f"{name}.pid").read_text().strip() for name in "ab"]
    for name in "ab":
        finished(name)

    def each_holds_one_worker(rows):
        held = [values(rows, "tree.memory.anonymous", pid=pid)[-1:] for pid in scripts]
        return all([64 * MIB] < each < [100 * MIB] for each in held)
    export_until(each_holds_one_worker)
