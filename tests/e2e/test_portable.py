"""The portable recorder's check can fail, and the recorder copes without the calls that Linux 3.10 lacks."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, REPOSITORY, cli, python, read_csv, run, run_cli, values

ORDINARY = BUILD / "bin/loadline-cli"
COUNTS = f"""
import sys, time
sys.path.insert(0, {str(REPOSITORY / "core/sdk/python")!r})
import loadline
loadline.checkpoint("begun")
while "begun" not in open("run.csv").read():
    time.sleep(0.05)
"""


def without(calls, *arguments):
    """Runs the recorder as on a kernel that lacks these calls. A launched command still has them."""
    return run(["strace", "--follow-forks", "--detach-on=execve", "--output=calls", f"--trace={calls}",
                f"--inject={calls}:error=ENOSYS", *cli(*arguments)])


def test_the_check_names_all_that_keeps_a_program_off_an_old_server():
    shutil.copy(ORDINARY, "program")
    os.truncate("program", max(os.path.getsize("program"), 5_000_001))
    result = run([REPOSITORY / "installers/portable/check", "program"])
    assert result.returncode == 1
    for fault in ("over the limit", "library libstdc++.so.6", "version GLIBC_2.34", "version GLIBCXX_"):
        assert fault in result.stderr
    assert "libc.so" not in result.stderr and "GLIBC_2.17" not in result.stderr


def test_every_source_is_as_the_ordinary_recorder_finds_it():
    def statuses(result):
        return {source["id"]: (source["status"], source["remedy"]) for source in json.loads(result.stdout)["sources"]}
    assert statuses(run_cli("doctor", "--json")) == statuses(run([ORDINARY, "doctor", "--json"]))


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_probe_is_read_and_an_export_written_without_statx_and_renameat2(monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # LeakSanitizer cannot work under a tracer.
    assert without("statx", "record", "--interval", "50ms", "-o", "run.csv", "--", *python(COUNTS)).returncode == 0
    assert "INJECTED" in Path("calls").read_text()
    assert without("renameat2", "export", "run.csv", "-o", "again.csv").returncode == 0
    assert "INJECTED" in Path("calls").read_text()
    assert values(read_csv("again.csv"), "probe.operations.total")
