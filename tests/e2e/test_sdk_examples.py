"""The probe's examples under `record`."""

import fcntl
import os
import re
import sys

import pytest

from harness import BUILD, REPOSITORY, TIMEOUT, cli, read_csv, run_cli, select, values, wait_until

SDK = REPOSITORY / "core/sdk"


@pytest.mark.parametrize("example, first_label, value_name", [
    ([BUILD / "bin/loadline-example-render"], "depth 100", "area"),
    ([sys.executable, SDK / "examples/train.py"], "epoch 1", "loss"),
], ids=["c++", "python"])
def test_the_capture_has_exactly_the_examples_counts(spawn, example, first_label, value_name):
    # A full pipe holds the example at its first line until it has been found, however slow the recorder is.
    reading, writing = os.pipe()
    os.write(writing, b"\n" * fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ))
    recorder = spawn(cli("record", "-o", "run.loadline", "--", *example), stdout=writing,
                     env={**os.environ, "PYTHONPATH": str(SDK / "python")})
    os.close(writing)
    with open(reading, encoding="utf-8") as output:
        wait_until(lambda: first_label in run_cli("export", "run.loadline", "-o", "-").stdout)
        printed = output.read()
    assert recorder.wait(TIMEOUT) == 0, recorder.stderr.read()
    assert run_cli("export", "run.loadline", "-o", "run.csv").returncode == 0
    rows = read_csv("run.csv")

    operations, syncs = map(int, re.search(r"Total: (\d+) operations, (\d+) syncs", printed).groups())
    assert operations > syncs > 0
    assert values(rows, "probe.operations.total")[-1] == operations
    assert values(rows, "probe.syncs.total")[-1] == syncs
    labels, counts = zip(*re.findall(r"\[(.+)] memory .+ operations (\d+)", printed))
    assert [row["note"] for row in select(rows, "event.marker")] == list(labels)
    assert values(rows, "probe.checkpoint.operations") == list(map(int, counts))
    assert values(rows, "probe.value", part=value_name)
