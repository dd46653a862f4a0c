"""Each mistake gets one line that names its cause, and the right status, before anything is launched or overwritten."""

import os
from pathlib import Path

import pytest

from harness import run_cli

NO_SUCH_PID = 2**22 + 1  # Above the kernel's PID_MAX_LIMIT.


def assert_refused(result, status, cause):
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith("loadline-cli: ") and result.stderr.count("\n") == 1
    assert cause in result.stderr


@pytest.mark.parametrize("arguments, status, cause", [
    (["--pid", NO_SUCH_PID], 1, f"no process with PID {NO_SUCH_PID}"),
    (["--pid", "12x"], 2, "'12x' is not a process id"),
    (["--pid", "0"], 2, "'0' is not a process id"),
    (["--interval", "fast"], 2, "--interval: 'fast'"),
    (["--interval", "two\nlines"], 2, r"two\nlines"),
    (["--interval", "1ms"], 2, "between 10 ms and 1 h"),
    (["--interval", "-1"], 2, "--interval"),
    (["--duration", "0"], 2, "--duration"),
    (["--without", "gpu"], 2, "'gpu' is not one of thread"),
    (["--name", ""], 2, "--name"),
    (["--device", "99"], 1, "no GPU matches '99'"),
    (["--format", "xml"], 2, "'xml'"),
    (["--sysroot", "nowhere"], 1, "nowhere: No such file"),
    (["--sysroot", "."], 1, "PID namespace"),
    (["--frobnicate"], 2, "unknown option --frobnicate"),
    (["python"], 2, "goes after --"),
    (["-o", "run.txt"], 2, "format of run.txt"),
    (["-o", "-"], 2, "cannot go with a command"),
    (["-o", "nowhere/run.csv"], 1, "nowhere/run.csv: No such file"),
    (["-o", ".", "--format", "csv"], 1, "Is a directory"),
])
def test_bad_option_launches_and_overwrites_nothing(arguments, status, cause):
    Path("old.csv").write_text("precious")
    assert_refused(run_cli("record", "-o", "old.csv", "--force", *arguments, "--", "touch", "launched"), status, cause)
    assert os.listdir() == ["old.csv"]
    assert Path("old.csv").read_text() == "precious"


def test_existing_file_needs_force():
    Path("old.csv").write_text("precious")
    assert_refused(run_cli("record", "-o", "old.csv", "--", "touch", "launched"), 1, "old.csv already exists")
    assert os.listdir() == ["old.csv"]
    assert Path("old.csv").read_text() == "precious"


@pytest.mark.parametrize("command, status, cause", [
    ([], 2, "a command must follow --"),
    (["no-such-program"], 127, "no-such-program: command not found"),
    ([""], 127, "command not found"),
    (["./no-such-program"], 127, "No such file"),
    (["./plain"], 126, "Permission denied"),
    (["/"], 126, "Is a directory"),
    (["./script"], 127, "interpreter"),
])
def test_command_that_cannot_run_leaves_the_files_as_they_were(command, status, cause):
    Path("plain").write_text("true")
    Path("script").write_text("#!/no/such/interpreter\n")
    Path("script").chmod(0o755)
    Path("old.csv").write_text("precious")
    for output in ("old.csv", "new.csv"):
        assert_refused(run_cli("record", "-o", output, "--force", "--", *command), status, cause)
    assert sorted(os.listdir()) == ["old.csv", "plain", "script"]
    assert Path("old.csv").read_text() == "precious"


@pytest.mark.parametrize("arguments, cause", [
    ([], "record, export, report, compare, doctor"),
    (["recrod"], "unknown command 'recrod'"),
    (["record"], "-o run.csv"),
    (["record", "-o"], "--output"),
    (["doctor", "--", "true"], "does not launch"),
])
def test_wrong_usage(arguments, cause):
    assert_refused(run_cli(*arguments), 2, cause)


def test_closed_standard_output_is_an_error():
    result = run_cli("record", "-o", "-", "--duration", "10ms", preexec_fn=lambda: os.close(1))
    assert_refused(result, 1, "cannot write to standard output")
