"""Real processes of known size, compared with what they measured of themselves and with pidstat."""

import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from harness import BUILD, TIMEOUT, cli, python, read_csv, record, run, select, values, wait_for_text, wait_until

WORKLOAD = BUILD / "bin/loadline-workload"
MIB = 1024 * 1024


@pytest.fixture
def load(spawn, tmp_path):
    """Starts a load and waits until it runs. Its output goes to load.txt."""
    def start(*arguments):
        with open(tmp_path / "load.txt", "w") as output:
            process = spawn([str(WORKLOAD), *map(str, arguments)], stdout=output)
        wait_for_text(tmp_path / "load.txt", "ready")
        return process
    return start


def printed(kind):
    with open("load.txt") as output:
        return [[float(field) for field in line.split()[1:]] for line in output if line.startswith(kind)]


def finish(process):
    process.stdin.close()
    assert process.wait(TIMEOUT) == 0


def seconds_used(rows, since=0.0):
    """The integral of a series of percentages."""
    total = 0.0
    for row in rows:
        total += float(row["value"]) / 100 * (float(row["elapsed_s"]) - since)
        since = float(row["elapsed_s"])
    return total


def wall_time(row):
    return datetime.fromisoformat(row["time"].replace("Z", "+00:00")).timestamp()


def interpolate(points, at):
    for (time0, cpu0), (time1, cpu1) in zip(points, points[1:]):
        if time0 <= at <= time1:
            return cpu0 + (cpu1 - cpu0) * (at - time0) / (time1 - time0)
    raise AssertionError("the load did not cover the recording")


def mean_share(rows):
    """From the first row's time to the last's."""
    start, end = float(rows[0]["elapsed_s"]), float(rows[-1]["elapsed_s"])
    return 100 * seconds_used(rows[1:], start) / (end - start)


@pytest.mark.idle_cores
def test_threads_read_within_two_points_of_their_own_clocks(load):
    job = load("threads", 10, 40, 70)
    rows = record("--pid", job.pid, "--duration", "4s")
    wait_until(lambda: len({line[0] for line in printed("thread") if line[1:2] > [wall_time(rows[-1])]}) == 3)
    finish(job)

    for percent in (10, 40, 70):
        series = select(rows, "thread.cpu", thread=f"load-{percent}")
        own = [(time, cpu) for share, time, cpu in printed("thread") if share == percent]
        start, end = wall_time(series[1]), wall_time(series[-1])
        expected = 100 * (interpolate(own, end) - interpolate(own, start)) / (end - start)
        assert mean_share(series[1:]) == pytest.approx(expected, abs=2)
        total = values(rows, "thread.cpu.time", thread=f"load-{percent}")[-1]
        assert total == pytest.approx(interpolate(own, end), abs=0.1)
    assert all(0 <= value <= 100 for metric in ("thread.cpu", "thread.wait") for value in values(rows, metric))


@pytest.mark.idle_cores
def test_threads_and_memory_agree_with_pidstat(load, spawn):
    job = load("threads", 10, 40)
    recorder = spawn(cli("record", "--pid", job.pid, "--interval", "100ms", "-o", "run.csv"))
    wait_for_text("run.csv", "thread.cpu")
    start = datetime.now().timestamp()
    peer = run(["pidstat", "-h", "-t", "-u", "-r", "-p", str(job.pid), "5", "1"], env={**os.environ, "LC_ALL": "C"})
    end = datetime.now().timestamp()
    finish(job)
    assert recorder.wait(TIMEOUT) == 0

    heading, *lines = [line.lstrip("# ").split() for line in peer.stdout.splitlines()[2:] if line]
    table = {line[-1]: dict(zip(heading, line)) for line in lines}
    rows = [row for row in read_csv("run.csv") if start <= wall_time(row) <= end]
    for name in ("load-10", "load-40"):
        ours = mean_share(select(rows, "thread.cpu", thread=name))
        assert ours == pytest.approx(float(table[f"|__{name}"]["%CPU"]), abs=3)
    resident = int(table["loadline-worklo"]["RSS"]) * 1024
    assert values(rows, "process.memory.rss")[-2] == pytest.approx(resident, abs=MIB)


@pytest.mark.idle_cores
@pytest.mark.parametrize("interval", ["20ms", "250ms"])
@pytest.mark.parametrize("arguments", [("children", 3), ("churn", 200)], ids=["busy children", "short-lived children"])
def test_tree_cpu_is_what_the_kernel_charged(spawn, arguments, interval):
    with open("load.txt", "w") as output:
        recorder = spawn(cli("record", "--interval", interval, "-o", "run.csv", "--", WORKLOAD, *arguments),
                         stdout=output)
    wait_for_text("run.csv", "Z,3.")
    finish(recorder)

    rows = read_csv("run.csv")
    tree = select(rows, "tree.cpu")
    [[charged]] = printed("charged")
    assert len({row["pid"] for row in tree}) == 1
    assert seconds_used(tree) == pytest.approx(charged, rel=0.05)
    assert seconds_used(select(rows, "process.cpu", pid=tree[0]["pid"])) < charged / 2
    assert min(values(rows, "tree.cpu")) >= 0


def test_touched_memory_shows_as_its_size(load):
    job = load("memory", 512)
    rows = record("--pid", job.pid, "--duration", "300ms")
    for metric in ("rss", "peak", "private"):
        assert values(rows, f"process.memory.{metric}")[-1] == pytest.approx(512 * MIB, abs=8 * MIB)


def test_a_process_whose_main_thread_exited_is_still_measured(load):
    job = load("main-exits")
    wait_until(lambda: b") Z " in open(f"/proc/{job.pid}/stat", "rb").read())
    rows = record("--pid", job.pid, "--duration", "1s")
    assert not select(rows, "event.exit")
    assert not select(rows, "thread.cpu", tid=job.pid)
    assert min(values(rows, "process.memory.rss")) >= 64 * MIB
    assert statistics.mean(values(rows, "process.cpu")) > 0
    assert set(values(rows, "process.threads")) == {2}


def test_exec_from_a_thread_gives_the_main_thread_no_spike(spawn):
    recorder = spawn(cli("record", "--interval", "50ms", "-o", "run.csv", "--", WORKLOAD, "thread-exec"),
                     stdout=subprocess.DEVNULL)
    wait_for_text("run.csv", "load-40")
    # The tick that first saw that thread may have read the main one before the exec.
    wait_until(lambda: len(re.findall(",load-40,.*,thread.cpu.time,", Path("run.csv").read_text())) > 2)
    finish(recorder)
    rows = read_csv("run.csv")
    pid = select(rows, "process.cpu")[0]["pid"]
    # The main id takes over a thread with a second of CPU time, but hardly runs itself.
    assert values(rows, "thread.cpu.time", tid=pid)[-1] >= 1
    assert seconds_used(select(rows, "thread.cpu", tid=pid)) < 0.3
    assert len({row["started_s"] for row in select(rows, "process.cpu")}) == 1


@pytest.mark.parametrize("name, shown", [
    (b") R 1 (", ") R 1 ("),
    (b'a\n"b",c', 'a\n"b",c'),
    (b"\xff\xfebad", "\ufffd\ufffdbad"),
    (b"=1+1", "'=1+1"),
])
def test_odd_names_give_right_numbers_and_valid_csv(spawn, name, shown):
    job = spawn(python(f"open('/proc/self/comm', 'wb').write({name!r})\nheld = b'x' * (64 << 20)\nprint()\ninput()"))
    job.stdout.readline()
    rows = record("--pid", job.pid, "--duration", "300ms")
    assert {(row["process"], row["thread"]) for row in select(rows, "thread.cpu")} == {(shown, shown)}
    assert values(rows, "process.memory.rss", process=shown)[-1] == pytest.approx(72 * MIB, abs=8 * MIB)


def test_a_name_pattern_finds_processes_that_start_later_but_never_loadline(spawn, tmp_path):
    program = shutil.copy(WORKLOAD, tmp_path / "a-long-name-beyond-fifteen-bytes")
    recorder = spawn(cli("record", "--name", "*-fifteen-bytes", "--cmdline", f"*{tmp_path}/run.csv*",
                         "-o", tmp_path / "run.csv"))
    wait_for_text("run.csv", "monitor.cpu")
    job = spawn([program, "memory", "1"])
    wait_for_text("run.csv", f",{job.pid},a-long-name")
    finish(job)
    wait_for_text("run.csv", "event.exit")
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    assert {row["pid"] for row in select(read_csv("run.csv"), "process.cpu")} == {str(job.pid)}


@pytest.mark.parametrize("first_line", ["", f"#!{sys.executable} -S", f"#!/usr/bin/env {sys.executable}"],
                         ids=["by interpreter", "by itself", "through env"])
def test_a_name_matches_a_script(spawn, first_line):
    script = Path(f"train_language_model_{os.getpid()}.py").absolute()
    script.write_text(first_line + "\nprint(flush=True)\ninput()")
    script.chmod(0o755)
    job = spawn([script] if first_line else [sys.executable, "-S", script])
    job.stdout.readline()
    spawn(cli("record", "--name", script.name, "--interval", "50ms", "-o", "run.csv"))
    wait_for_text("run.csv", f",{job.pid},")


def test_a_command_line_of_100_kb_matches_at_its_end(spawn):
    job = spawn(python("print(flush=True)\ninput()", *["x" * 999] * 100, f"last-{os.getpid()}"))
    job.stdout.readline()
    spawn(cli("record", "--cmdline", f"*-S*x last-{os.getpid()}", "--interval", "50ms", "-o", "run.csv"))
    wait_for_text("run.csv", f",{job.pid},")


def test_a_parallel_make_never_exceeds_the_machine_and_keeps_its_sum():
    targets = " ".join(f"t{number}" for number in range(120))
    Path("Makefile").write_text(f"all: {targets}\n{targets}:\n\t@sleep 0.1; sleep 0.2; true\n")
    # The shell then idles for long enough that all which was carried can be reported.
    rows = record("--interval", "50ms", "--", "bash", "-c", "make -j120; sleep 1; times > times")
    times = re.findall(r"(\d+)m([\d.,]+)s", Path("times").read_text())
    charged = sum(60 * int(minutes) + float(seconds.replace(",", ".")) for minutes, seconds in times)
    assert max(values(rows, "tree.cpu")) <= 100 * os.cpu_count()
    assert seconds_used(select(rows, "tree.cpu")) == pytest.approx(charged, rel=0.05, abs=0.04)


def test_more_threads_than_descriptors_are_all_read(spawn):
    job = spawn(python("import threading, time\n"
                       "for _ in range(300): threading.Thread(target=time.sleep, args=(999,), daemon=True).start()\n"
                       "print()\ninput()"))
    job.stdout.readline()
    rows = record("--pid", job.pid, "--duration", "600ms",
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)))
    assert len({row["tid"] for row in select(rows, "thread.cpu") if row["value"]}) == 301
    assert set(values(rows, "process.threads.unreadable")) == {0}


@pytest.mark.parametrize("hidepid", [0, 1, 2])
def test_another_users_process_is_measured_or_named_as_hidden(load, tmp_path, hidepid):
    if os.geteuid() != 0 or run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs privilege: to mount /proc and change user")
    job = load("threads", 10)
    script = f'mount -t proc -o hidepid={hidepid} proc /proc && exec setpriv --reuid=65534 --regid=65534 ' \
             '--clear-groups /proc/self/fd/0 "$@"'
    with open(cli()[0], "rb") as program:  # The other user may not be able to reach the build folder.
        result = run(["unshare", "--mount", "sh", "-c", script, "sh", "record", "--pid", str(job.pid),
                      "--duration", "600ms", "-o", "-"], stdin=program)
    if hidepid == 0:
        assert result.returncode == 0, result.stderr
        assert "load-10" in result.stdout and "process.memory.rss" in result.stdout
    else:
        assert (result.returncode, result.stdout) == (1, "")
        assert "hidepid" in result.stderr and result.stderr.count("\n") == 1
