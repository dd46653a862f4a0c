"""What the real recorder writes on each machine of tests/support/machines/ is what that machine describes."""

import json
import shlex
import statistics
import time
from pathlib import Path

import pytest

from described_machine import DescribedMachine, machine_names
from harness import BUILD, TIMEOUT, cli, parse_csv, run_cli, select

REASONS = {"unsupported", "denied", "asleep", "failed"}
QUALIFIERS = {"lower-bound", "approximate", "unreliable"}
UNITS = {"MiB": 2**20, "GiB": 2**30, "MiB/s": 2**20}
SHORTEST_SECONDS = 1.5


def holds(expected, rows):
    """machines/README.md gives the forms of `expected`."""
    if expected == "absent":
        return not rows
    if str(expected).startswith("says "):
        return any(expected.removeprefix("says ") in row["note"] for row in rows)
    numbers = [float(row["value"]) for row in rows if row["value"]]
    if expected in REASONS:
        return not numbers and any(row["note"].startswith(expected) for row in rows)
    words = str(expected).split()
    note = words.pop() if words[-1].removesuffix("?") in QUALIFIERS else ""
    notes = {note.removesuffix("?"), ""} if note.endswith("?") else {note}
    unit = UNITS[words.pop()] if words[-1] in UNITS else 1
    if not numbers or not {row["note"] for row in rows if row["value"]} <= notes:
        return False
    if words[0] == "about":
        return len(numbers) >= 3 and statistics.median(numbers) == pytest.approx(float(words[1]) * unit, rel=0.1)
    return float(words[0]) * unit <= min(numbers) and max(numbers) <= float(words[-1]) * unit


def differences(machine, rows):
    for device, expectations in machine.description["recorded"].items():
        for series, expected in expectations.items():
            metric, *columns = shlex.split(series)
            found = select(rows, metric, device=device, **{"part": "", **dict(each.split("=") for each in columns)})
            if not holds(expected, found):
                yield f"{device} {series}: expected {expected}, got { {(row['value'], row['note']) for row in found} }"


def whole_rows(path):
    text = path.read_bytes() if path.exists() else b""
    return parse_csv(text[:text.rfind(b"\n") + 1].decode())


@pytest.fixture(params=machine_names())
def machine(request, tmp_path):
    return DescribedMachine(request.param, tmp_path / "machine")


def test_the_recording_is_as_described(machine, spawn):
    output = Path("live.csv")
    with machine.running():
        recorder = spawn(cli("record", "--sysroot", machine.root, "--interval", "100ms", "-o", output),
                         env=machine.environment(BUILD))
        deadline = time.monotonic() + TIMEOUT
        while True:
            rows = whole_rows(output)
            wrong = list(differences(machine, rows))
            if not wrong and rows and float(rows[-1]["elapsed_s"]) >= SHORTEST_SECONDS:
                break
            assert recorder.poll() is None, recorder.stderr.read()
            if time.monotonic() > deadline:
                pytest.fail("\n".join(wrong))
            time.sleep(0.25)
        recorder.terminate()
        assert recorder.wait(TIMEOUT) == 0


def test_doctor_lists_the_described_devices_and_no_other(machine):
    result = run_cli("doctor", "--json", "--sysroot", machine.root, env=machine.environment(BUILD))
    names = {device["id"]: device["name"] for device in json.loads(result.stdout)["devices"]}
    assert names.keys() == machine.description["names"].keys()
    for device, name in machine.description["names"].items():
        assert name in names[device]


@pytest.mark.parametrize("expected, value, note", [
    (0, "", "unsupported: no"), ("unsupported", "0", ""), ("asleep", "", "failed: no"), ("8 MiB", "8", ""),
    ("3 to 5", "6", ""), ("about 50", "60", ""), ("5 lower-bound", "5", ""), (5, "5", "unreliable"),
    ("absent", "1", ""), ("says Xid 63", "", "Xid 79"),
])
def test_a_wrong_reading_does_not_pass(expected, value, note):
    assert not holds(expected, [{"value": value, "note": note}] * 3)
