"""The recorder's side of the probe, with the real Python module. Programs go on only when the test lets them."""

import json
from pathlib import Path

import pytest

from harness import REPOSITORY, TIMEOUT, cli, python, read_csv, run_cli, select, values, wait_for_text

PRELUDE = f"""
import os, sys
sys.path.insert(0, {str(REPOSITORY / "core/sdk/python")!r})
import loadline

def pause():
    print(flush=True)
    sys.stdin.readline()
"""


@pytest.fixture
def attach(spawn):
    """Runs a program to its pause(), attaches, and lets it end once `seen` is in the CSV. Gives the rows."""

    def run(source, seen="probe.operations.total"):
        program = spawn(python(PRELUDE + source))
        assert program.stdout.readline() == "\n", program.stderr.read()
        recorder = spawn(cli("record", "--pid", program.pid, "--interval", "50ms", "-o", "out.csv"))
        wait_for_text("out.csv", seen)
        _, errors = program.communicate("\n", timeout=TIMEOUT)
        assert program.returncode == 0, errors
        assert recorder.wait(TIMEOUT) == 0
        return read_csv("out.csv")

    return run


def phases():
    result = run_cli("report", "--json", "out.csv")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["phases"]


def test_late_attach_has_the_earlier_checkpoints_and_the_last_counts(attach):
    rows = attach("""
loadline.checkpoint("load")
loadline.operation(11)
loadline.checkpoint("train")
loadline.value("loss", -0.125)
pause()
loadline.operation(700)
loadline.sync()
loadline.checkpoint("save")
loadline.operation(3)
os._exit(0)
""")
    assert values(rows, "probe.operations.total")[-1] == 714
    assert set(values(rows, "probe.value", part="loss")) == {-0.125}
    found = phases()
    assert [(phase["name"], phase["operations"], phase["syncs"]) for phase in found[:2]] == [
        ("load → train", 11, 0), ("train → save", 700, 1)]
    assert found[0]["to_s"] < 0
    assert found[0]["mean_cpu"] is None and found[0]["notes"]["mean_cpu"]
    assert "train → save" in run_cli("report", "out.csv").stdout


def test_a_csv_with_series_that_start_after_a_checkpoint_exports_to_the_same_bytes(attach):
    rows = attach("""
import time
loadline.checkpoint("first")
pause()
for step in range(3):
    loadline.value(f"value{step}", 1)
    loadline.checkpoint("next")
    time.sleep(0.2)
""", seen="probe.checkpoint.time")
    assert len(select(rows, "probe.checkpoint.time")) == 4 and select(rows, "probe.value", part="value0")
    assert run_cli("export", "out.csv", "-o", "-").stdout == Path("out.csv").read_text()


def test_every_checkpoint_of_a_flood_is_a_marker_or_counted_as_dropped(attach):
    rows = attach("""
loadline.operation()
pause()
for step in range(5000):
    loadline.checkpoint("step")
""")
    kept = len(select(rows, "probe.checkpoint.time"))
    assert kept >= 1024
    assert kept + values(rows, "probe.checkpoints.dropped")[-1] == 5000
    assert len(phases()) >= kept
    report = run_cli("report", "out.csv").stdout
    assert "--json has them all" in report and report.count("\n") < 500


def test_a_child_that_holds_its_parents_block_is_not_counted(attach):
    rows = attach("""
import ctypes
loadline.operation(5)
reader, writer = os.pipe()
child = ctypes.PyDLL(None).fork()  # Python's fork handlers do not run.
if child == 0:
    os.read(reader, 1)
    os._exit(0)
pause()
os.write(writer, b"x")
os.waitpid(child, 0)
""")
    assert len({row["pid"] for row in select(rows, "process.cpu")}) == 2
    assert len({row["pid"] for row in select(rows, "probe.operations.total")}) == 1


def test_it_is_found_among_many_descriptors(attach):
    rows = attach("""
held = [os.dup(0) for _ in range(900)]
loadline.operation(9)
pause()
""")
    assert values(rows, "probe.operations.total")[-1] == 9
