"""`record -- COMMAND` on Windows."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from harness import TIMEOUT, read_csv, run, select, wait_for_text
from wine import BUILD, cli, program, run_binary, run_cli, windows_path, wine

RECORD = ("record", "-o", "out.csv", "--")


def test_arguments_arrive_as_they_were_given():
    words = ["", "two words", 'a "quote"', "end\\", "spaced end\\", '\\\\"', "a\\\\b", "tab\t", "line\nbreak", "*", "?",
             "%PATH%", "&|<>^", "--force", "--", "é Я 測試 🚀", "＂ fullwidth"]
    result = run_binary(cli(*RECORD, program("witness"), "words", *words))
    assert result.returncode == 0, result.stderr
    assert result.stdout.decode("utf-16-le").split("\0") == [*words, ""]


def test_the_command_has_the_standard_streams():
    given = bytes(range(256)) + b"\r\n"
    result = run_binary(cli(*RECORD, program("witness"), "copy"), given)
    assert (result.returncode, result.stdout) == (0, given)


def test_the_exit_status_keeps_all_its_bits():
    shutil.copy(BUILD / "bin/witness.exe", ".")
    recorder = windows_path(BUILD / "bin/loadline-cli.exe")
    Path("run.bat").write_text(f'@"{recorder}" {" ".join(RECORD)} witness exit 0xC0000005\r\n@echo %ERRORLEVEL%\r\n')
    assert run(wine("cmd", "/c", "run.bat")).stdout.split() == [str(0xC0000005 - 2**32)]


def test_a_program_is_found_on_the_path_by_a_name_outside_ascii():
    folder = Path("мои программы").resolve()
    folder.mkdir()
    shutil.copy(BUILD / "bin/witness.exe", folder / "訓練 3.1.exe")
    result = run_cli(*RECORD, "訓練 3.1", "exit", 3, env={**os.environ, "WINEPATH": windows_path(folder)})
    assert result.returncode == 3, result.stderr


def test_ctrl_c_ends_the_recording_and_the_command_decides_the_status(spawn):
    shutil.copy(BUILD / "bin/witness.exe", "訓練.exe")
    recorder = spawn(cli(*RECORD, "訓練", "wait"))
    assert recorder.stdout.readline() == "waiting\n"
    wait_for_text("out.csv", "process.memory.rss")
    recorder.send_signal(signal.SIGINT)  # Wine makes a CTRL_C_EVENT of it.
    assert "; waiting for 訓練 (PID " in recorder.stderr.readline()
    assert select(read_csv("out.csv"), "process.memory.rss", process="訓練.exe")
    assert recorder.poll() is None
    os.killpg(recorder.pid, signal.SIGINT)
    assert recorder.wait(TIMEOUT) == 7


@pytest.mark.parametrize("name, status, message", [
    ("missing", 127, "missing: command not found"),
    ("text.exe", 126, "cannot run text.exe: it is not a Windows program"),
    ("job", 126, "cannot run job: a batch file needs a shell; put cmd /c call in front of it"),
    ("job.BAT. ", 126, "cannot run job.BAT. : a batch file needs a shell; put cmd /c call in front of it"),
])
def test_a_command_that_cannot_run_leaves_no_recording(name, status, message):
    for file in ("text.exe", "job.bat"):
        Path(file).write_text("@exit 5\r\n")
    result = run_cli(*RECORD, name)
    assert (result.returncode, result.stderr) == (status, f"loadline-cli: {message}\n")
    assert not Path("out.csv").exists()


def test_a_batch_file_runs_through_cmd():
    Path("job.bat").write_text("@exit 5\r\n")
    assert run_cli(*RECORD, "cmd", "/c", "job.bat").returncode == 5


def test_a_batch_file_and_its_argument_may_both_hold_a_space():
    Path("my job.bat").write_text("@echo %~1\r\n")
    assert run_cli(*RECORD, "cmd", "/c", "call", "my job.bat", "a b").stdout.strip() == "a b"
