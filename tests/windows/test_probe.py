"""The probe's header in Windows programs, with and without the recorder."""

import json
import re

from harness import TIMEOUT, read_csv, run, select, values, wait_for_text
from wine import cli, program, record, run_cli, wine

MIB = 1 << 20


def test_memory_figures_need_no_monitor():
    result = run(wine(program("probed")))
    assert result.returncode == 0, result.stderr
    before, after, peak = map(int, result.stdout.split()[1:4])
    assert 63 * MIB < after - before < 68 * MIB
    assert peak >= after - MIB
    assert "0" not in result.stdout.split()[4:6], "a figure that Wine lacks is empty"


def test_a_launched_example_is_counted_exactly():
    with open("said.txt", "w") as said:
        rows = record("--interval", "100ms", "--", program("render"), stdout=said)
    with open("said.txt") as said:
        operations, syncs = map(int, re.search(r"Total: (\d+) operations, (\d+) syncs", said.read()).groups())
    assert values(rows, "probe.operations.total")[-1] == operations
    assert values(rows, "probe.syncs.total")[-1] == syncs
    assert [row["note"] for row in select(rows, "event.marker")] == ["depth 100", "depth 400", "depth 1600", "done"]
    # Each depth lasts a second or more by the program's clock, which must be the recorder's.
    times = values(rows, "probe.checkpoint.time")
    assert len(times) == 4
    assert all(later - earlier > 0.99 for earlier, later in zip(times, times[1:]))


def test_late_attach_adds_up_a_program_and_its_plugin(spawn):
    probed = spawn(wine(program("probed")))
    pid = probed.stdout.readline().split()[0]
    recorder = spawn(cli("record", "--pid", pid, "--interval", "50ms", "-o", "out.csv"))
    wait_for_text("out.csv", "probe.operations.total,5011")
    probed.communicate("\n", timeout=TIMEOUT)
    assert recorder.wait(TIMEOUT) == 0

    rows = read_csv("out.csv")
    assert values(rows, "probe.operations.total", pid=pid)[-1] == 5711
    assert set(values(rows, "probe.value", part="loss")) == {-0.125}
    assert set(values(rows, "probe.pending")) == {3}
    phases = json.loads(run_cli("report", "--json", "out.csv").stdout)["phases"]
    assert [phase["name"] for phase in phases] == ["löad → save", "save → end"]
