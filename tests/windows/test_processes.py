"""Processes, threads and CPUs, against family.exe and against what Linux says of the same machine."""

import json
import os
from pathlib import Path

import pytest
from harness import TIMEOUT, parse_csv, select, values, wait_until
from wine import cli, program, record, run_cli, wine

MIB = 1 << 20
SUMS = "sums \u03a3"


class Recorder:
    """`record` to a file that the test reads as it grows."""

    def __init__(self, spawn, *arguments):
        self.process = spawn(cli("record", "-o", "live.csv", "--interval", "100ms", *arguments))

    def rows(self):
        data = Path("live.csv").read_bytes() if Path("live.csv").exists() else b""
        return parse_csv(data[:data.rfind(b"\n") + 1].decode())

    def wait_for(self, metric, count=1, **columns):
        return wait_until(lambda: len(found := select(self.rows(), metric, **columns)) >= count and found)

    def wait_for_more(self, metric, **columns):
        """Waits for a row that was measured after this call, though the file is written only now and then."""
        for _ in range(2):
            self.wait_for(metric, len(select(self.rows(), metric, **columns)) + 1, **columns)

    def finish(self):
        assert self.process.wait(TIMEOUT) == 0  # What it launched may still hold its pipes.
        return self.rows()


def stop(*roles):
    for role in roles:
        Path(f"{role}.stop").touch()


def pid_of(role):
    return wait_until(lambda: (file := Path(f"{role}.pid")).exists() and file.read_text().strip())


def measured_by_threads():
    """User and kernel seconds by thread id, once both threads have done their work."""
    found = {file.stem: tuple(map(float, file.read_text().split())) for file in Path().glob("*.thread")}
    return found if len(found) == 2 and all(found.values()) else None


def seconds(rows, metric, **columns):
    """The CPU time in a series of percentages that has a value on every tick since its task started."""
    ticks = [0, *(float(row["elapsed_s"]) for row in select(rows, "monitor.ticks.missed"))]
    spans = {end: end - start for start, end in zip(ticks, ticks[1:])}
    return sum(float(row["value"]) / 100 * spans[float(row["elapsed_s"])] for row in select(rows, metric, **columns))


@pytest.fixture(autouse=True)
def end_the_family(own_folder, tmp_path):
    """Wine's processes leave the process group that `spawn` kills."""
    yield
    for role in ("threads", "parent", "child", "leaf"):
        (tmp_path / f"{role}.stop").touch()


def test_a_launched_family_is_recorded_as_it_measures_itself(spawn):
    recorder = Recorder(spawn, "--counters", "--", program("family"), "parent")
    parent, child, leaf = map(pid_of, ("parent", "child", "leaf"))
    own = wait_until(measured_by_threads)
    recorder.wait_for_more("process.cpu.affinity", pid=leaf)
    stop("threads", "child")
    recorder.wait_for("event.exit", pid=child, tid="")
    for tid in own:
        recorder.wait_for("event.exit", tid=tid)
    stop("parent")
    rows = recorder.finish()

    for tid, (user, kernel) in own.items():
        assert values(rows, "thread.cpu.time", tid=tid)[-1] == pytest.approx(user + kernel, abs=0.05)
        assert seconds(rows, "thread.cpu", tid=tid) == pytest.approx(user + kernel, abs=0.12)
        assert seconds(rows, "thread.cpu.user", tid=tid) == pytest.approx(user, abs=0.12)
        assert seconds(rows, "thread.cpu.system", tid=tid) == pytest.approx(kernel, abs=0.12)
        assert len({row["started_s"] for row in rows if row["tid"] == tid}) == 1
        assert select(rows, "event.start", tid=tid)
    assert {select(rows, "thread.cpu", tid=tid)[-1]["thread"] for tid in own} == {SUMS, "faults"}
    assert max(values(rows, "process.threads", pid=parent)) == 3
    assert set(values(rows, "process.threads.unreadable")) == {0}

    threads = sum(seconds(rows, "thread.cpu", tid=tid) for tid in {row["tid"] for row in rows if row["pid"] == parent})
    assert seconds(rows, "process.cpu", pid=parent) == pytest.approx(threads, abs=0.2)
    assert seconds(rows, "tree.cpu", pid=parent) == pytest.approx(seconds(rows, "process.cpu"), abs=0.2)

    assert {row["pid"] for row in select(rows, "event.start", tid="")} == {parent, child, leaf}
    assert len({(row["pid"], row["started_s"]) for row in select(rows, "process.cpu")}) == 3
    # The leaf stays watched after its parent's exit.
    assert select(rows, "process.cpu", pid=leaf)[-1]["elapsed_s"] == rows[-1]["elapsed_s"]
    assert 32 * MIB < values(rows, "process.memory.rss", pid=leaf)[-1] < 56 * MIB
    assert 32 * MIB < values(rows, "process.memory.private", pid=leaf)[-1] < 56 * MIB
    assert 94 * MIB < values(rows, "process.memory.peak", pid=leaf)[-1] < 120 * MIB
    assert [select(rows, "process.cpu.affinity", pid=leaf)[-1][name] for name in ("part", "value")] == ["0", "1"]

    for metric, why in [("dram.total", "without a driver"), ("process.ipc", "without a driver or kernel tracing"),
                        ("thread.wait", "without kernel tracing"), ("thread.cycles", "no cycle time")]:
        gaps = select(rows, metric)
        assert gaps and not values(rows, metric)
        assert all(row["note"].startswith("unsupported: ") and why in row["note"] for row in gaps)


def test_running_processes_are_chosen_by_id_name_and_command_line(spawn):
    spawn(wine(program("family"), "child"))
    child, leaf = pid_of("child"), pid_of("leaf")

    def watched(*arguments):
        return {row["pid"] for row in select(record(*arguments, "--duration", "300ms"), "process.cpu")}

    assert watched("--pid", child) == {child, leaf}
    assert watched("--pid", child, "--no-children") == {child}
    assert watched("--name", "Family", "--no-children") >= {child, leaf}
    assert watched("--cmdline", "family leaf") >= {leaf}
    assert not watched("--cmdline", "family uncle")

    # Windows itself would take this for the id below it.
    refused = run_cli("record", "-o", "none.csv", "--pid", int(child) + 1)
    assert refused.returncode == 1 and f"there is no process with PID {int(child) + 1}" in refused.stderr

    recorder = Recorder(spawn, "--pid", leaf)
    recorder.wait_for("process.cpu")
    stop("leaf")
    assert select(recorder.finish(), "event.exit", pid=leaf, tid="")


def test_a_command_that_is_gone_by_the_first_tick_has_a_gap_and_not_loadlines_own_time():
    stop("leaf")
    rows = record("--interval", "1h", "--", program("family"), "leaf")
    [cpu] = select(rows, "process.cpu", pid=pid_of("leaf"))
    assert (cpu["value"], cpu["note"].split(":")[0]) == ("", "unsupported")
    assert select(rows, "event.exit", pid=pid_of("leaf"))


@pytest.mark.skipif(os.cpu_count() > 64, reason="needs at most 64 CPUs: Wine has one processor group")
def test_the_topology_is_the_one_that_linux_sees():
    system = Path("/sys/devices/system")
    topology = json.loads(run_cli("doctor", "--json").stdout)["topology"]
    for name, members in [("cores", "thread_siblings_list"), ("packages", "core_siblings_list")]:
        assert topology[name] == len({file.read_text() for file in system.glob(f"cpu/cpu*/topology/{members}")})
    assert topology["numa_nodes"] == max(len(list(system.glob("node/node[0-9]*"))), 1)


def test_the_machine_is_the_one_that_linux_sees():
    topology = json.loads(run_cli("doctor", "--json").stdout)["topology"]
    assert topology["logical_cpus"] == min(os.cpu_count(), 64)

    rows = record("--interval", "1s", "--duration", "1s")
    shares = [values(rows, "cpu.utilization", part=f"cpu{cpu}")[0] for cpu in range(topology["logical_cpus"])]
    assert values(rows, "cpu.utilization", part="")[0] == pytest.approx(sum(shares) / len(shares), abs=10)
    assert values(rows, "memory.total")[0] == pytest.approx(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
