"""Why real threads are not running, compared with what they measured of themselves and with pidstat."""

import json
import os
import signal
from pathlib import Path

import pytest

from harness import TIMEOUT, cli, python, read_csv, record, select, values, wait_for_text, wait_until
from test_processes import WORKLOAD, finish, interpolate, mean_share, printed, wall_time

# A thread that sleeps until it is told to work, prints what the kernel charged it for that, and sleeps again.
BURST = """
import json, mmap, os, resource, threading, time

def work():
    print(threading.get_native_id(), flush=True)
    go.wait()
    before = resource.getrusage(resource.RUSAGE_THREAD)
    memory = mmap.mmap(-1, 8192 * mmap.PAGESIZE)
    memory.madvise(mmap.MADV_NOHUGEPAGE)
    for page in range(8192):
        memory[page * mmap.PAGESIZE] = 1
    with open("/dev/zero", "rb", buffering=0) as zero:
        while time.thread_time() < 0.2:
            zero.readinto(memory)
    while time.thread_time() < 0.6:
        sum(range(100000))
    for move in range(400):
        os.sched_setaffinity(0, {cpus[move % len(cpus)]})
        time.sleep(0.002)
    after = resource.getrusage(resource.RUSAGE_THREAD)
    charged = {key: getattr(after, key) - getattr(before, key) for key in dir(after) if key.startswith("ru_")}
    print(json.dumps({**charged, "cpu": min(os.sched_getaffinity(0)), "moves": 399 * (len(cpus) > 1)}), flush=True)
    threading.Event().wait()

cpus = sorted(os.sched_getaffinity(0))
go = threading.Event()
threading.Thread(target=work, daemon=True).start()
input()
go.set()
input()
"""


def rows_so_far(path):
    text = Path(path).read_text()
    Path("so-far.csv").write_text(text[:text.rfind("\n") + 1])
    return read_csv("so-far.csv")


def total(rows, metric, **columns):
    """The integral of a rate that was recorded from the start."""
    series = select(rows, metric, **columns)
    times = [0.0, *(float(row["elapsed_s"]) for row in series)]
    return sum(float(row["value"]) * (end - start) for row, start, end in zip(series, times, times[1:]))


@pytest.mark.idle_cores
def test_two_spinners_on_one_core_each_run_half_and_wait_half(spawn):
    core = max(os.sched_getaffinity(0))
    with open("load.txt", "w") as output:
        job = spawn([str(WORKLOAD), "threads", "99", "100"], stdout=output,
                    preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    wait_for_text("load.txt", "thread 99 ")
    rows = record("--pid", job.pid, "--duration", "3s")
    wait_until(lambda: len({line[0] for line in printed("thread") if line[1:2] > [wall_time(rows[-1])]}) == 2)
    finish(job)

    shares = []
    for percent in (99, 100):
        thread = {"thread": f"load-{percent}"}
        series = select(rows, "thread.cpu", **thread)
        own = [(time, cpu) for share, time, cpu in printed("thread") if share == percent]
        start, end = wall_time(series[0]), wall_time(series[-1])
        # Half, unless other work shares the core. A spinner waits whenever it does not run.
        ran = 100 * (interpolate(own, end) - interpolate(own, start)) / (end - start)
        shares.append(mean_share(series))
        assert shares[-1] == pytest.approx(ran, abs=3)
        assert mean_share(select(rows, "thread.wait", **thread)) == pytest.approx(100 - ran, abs=10)
        assert set(values(rows, "thread.state", part="running", **thread)) == {100}
        assert set(values(rows, "thread.cpu.last", **thread)) == {core}
        assert set(values(rows, "thread.migrations", **thread)) == {0}
        assert total(rows, "thread.switches.involuntary", **thread) > total(rows, "thread.switches.voluntary", **thread)
    assert shares[0] == pytest.approx(shares[1], abs=5)
    assert sum(shares) <= 103


@pytest.mark.idle_cores
def test_a_burst_of_work_agrees_with_getrusage_and_pidstat(spawn):
    job = spawn(python(BURST))
    tid = int(job.stdout.readline())
    recorder = spawn(cli("record", "--pid", job.pid, "-o", "run.csv"))
    peer = spawn(["pidstat", "-h", "-w", "-t", "-p", str(job.pid), "1"], env={**os.environ, "LC_ALL": "C"})
    # The columns are Time, UID, TGID, TID, cswch/s, nvcswch/s and Command.
    peer_rates = (float(line[4]) for line in map(str.split, peer.stdout) if line[3:4] == [str(tid)])
    next(peer_rates)
    wait_for_text("run.csv", "thread.state")
    print(file=job.stdin, flush=True)
    charged = json.loads(job.stdout.readline())
    wait_until(lambda: values(rows_so_far("run.csv"), "thread.timeslices", tid=tid)[-1:] == [0])
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    peer.send_signal(signal.SIGINT)

    rows = read_csv("run.csv")

    def ours(metric):
        return total(rows, f"thread.{metric}", tid=tid)

    assert ours("cpu.user") / 100 == pytest.approx(charged["ru_utime"], abs=0.03)
    assert ours("cpu.system") / 100 == pytest.approx(charged["ru_stime"], abs=0.03)
    assert ours("faults.minor") == pytest.approx(charged["ru_minflt"], rel=0.1)
    assert ours("faults.major") == pytest.approx(charged["ru_majflt"], abs=10)
    assert ours("switches.voluntary") == pytest.approx(charged["ru_nvcsw"], rel=0.1)
    assert ours("switches.involuntary") == pytest.approx(charged["ru_nivcsw"], rel=0.1, abs=10)
    assert ours("timeslices") == pytest.approx(charged["ru_nvcsw"] + charged["ru_nivcsw"], rel=0.1)
    assert ours("switches.voluntary") == pytest.approx(sum(peer_rates), rel=0.15)
    assert ours("migrations") >= 0.9 * charged["moves"]
    assert values(rows, "thread.cpu.last", tid=tid)[-1] == charged["cpu"]


# At the lowest priority beside its own spinners, it gets a moment of their core every few seconds.
STARVED = """
import os
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
print(flush=True)
input()
spinners = []
while len(spinners) < 3:
    if (spinner := os.fork()) == 0:
        while True:
            pass
    spinners.append(spinner)
print(*spinners, flush=True)
os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
while True:
    pass
"""


def test_a_long_wait_for_a_core_is_booked_before_it_ends_and_only_once(spawn):
    job = spawn(python(STARVED))
    job.stdout.readline()
    spawn(cli("record", "--pid", job.pid, "-o", "run.csv"))
    wait_for_text("run.csv", "sleeping,thread.state,100")

    def ours():
        return total(rows_so_far("run.csv"), "thread.wait", tid=job.pid) / 100

    def kernels():
        return int(Path(f"/proc/{job.pid}/schedstat").read_text().split()[1]) / 1e9

    before = kernels()
    print(file=job.stdin, flush=True)
    spinners = job.stdout.readline().split()
    wait_until(lambda: ours() > kernels() - before + 0.4)
    for spinner in spinners:
        os.kill(int(spinner), signal.SIGKILL)
    job.send_signal(signal.SIGSTOP)
    wait_for_text("run.csv", "stopped,thread.state,100")
    wait_until(lambda: values(rows_so_far("run.csv"), "thread.wait", tid=job.pid)[-1] == 0)
    assert ours() == pytest.approx(kernels() - before, rel=0.1, abs=0.25)


def test_a_stopped_job_shows_as_stopped(spawn):
    job = spawn(python("print(flush=True)\ninput()"))
    job.stdout.readline()
    spawn(cli("record", "--pid", job.pid, "-o", "run.csv"))
    wait_for_text("run.csv", "sleeping,thread.state,100")
    job.send_signal(signal.SIGSTOP)
    wait_for_text("run.csv", "stopped,thread.state,100")
    assert values(rows_so_far("run.csv"), "thread.state", part="sleeping")[-1] == 0


def test_counters_are_off_until_asked_for_and_then_give_values_or_the_reason(spawn):
    job = spawn([str(WORKLOAD), "threads", "10"])
    job.stdout.readline()
    assert not select(record("--pid", job.pid, "--duration", "600ms"), "process.cycles")
    spawn(cli("record", "--pid", job.pid, "--counters", "-o", "run.csv"))
    wait_for_text("run.csv", "process.ipc")
    cycles = select(rows_so_far("run.csv"), "process.cycles")[0]
    if cycles["value"]:
        wait_until(lambda: any(values(rows_so_far("run.csv"), "process.cycles")))
    else:
        assert cycles["note"].startswith(("unsupported: ", "denied: "))
