"""Runs the real programs and reads what they write. LOADLINE_BUILD_DIR names the build folder."""

import csv
import io
import os
import re
import subprocess
import sys
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LOADLINE_BUILD_DIR", REPOSITORY / "build/debug")).resolve()
CLI = Path(os.environ.get("LOADLINE_CLI", BUILD / "bin/loadline-cli")).resolve()
WINDOW = BUILD / "bin/loadline"

# Seconds. Only a failing test waits this long.
TIMEOUT = 60


def cli(*arguments):
    """The command line for loadline-cli. Arguments may be numbers and paths."""
    return [str(CLI), *map(str, arguments)]


def python(source, *arguments):
    """The command line that runs Python source."""
    return [sys.executable, "-S", "-c", source, *map(str, arguments)]


def run(command, **options):
    """Runs a command to its end, and keeps its output as text."""
    defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": TIMEOUT}
    return subprocess.run(command, encoding="utf-8", **{**defaults, **options})


def run_cli(*arguments, **options):
    return run(cli(*arguments), **options)


def without_summary(errors):
    """What `record` wrote to standard error but for its summary, which must be there once."""
    rest, count = re.subn(r"^loadline-cli: recorded .*\n(  .*\n)+", "", errors, flags=re.MULTILINE)
    assert count == 1, errors
    return rest


def parse_csv(text):
    """The rows as dictionaries by heading. Fails on a row that is cut short or badly quoted."""
    rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
    assert all(None not in row and None not in row.values() for row in rows)
    return rows


def read_csv(path):
    return parse_csv(Path(path).read_bytes().decode("utf-8"))


def record(*arguments, **options):
    """Runs `record`, which must succeed, and returns its rows."""
    result = run_cli("record", "-o", "recorded.csv", "--force", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return read_csv("recorded.csv")


def select(rows, metric, **columns):
    """The rows of one metric that have these columns: select(rows, "thread.cpu", pid=42)."""
    return [
        row for row in rows
        if row["metric"] == metric and all(row[name] == str(value) for name, value in columns.items())
    ]


def values(rows, metric, **columns):
    """The numbers in the rows that select() gives, without the gaps."""
    return [float(row["value"]) for row in select(rows, metric, **columns) if row["value"]]


def wait_until(condition):
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return result


def wait_for_text(path, text):
    wait_until(lambda: Path(path).exists() and text.encode() in Path(path).read_bytes())
