"""Where `record` writes, and when it ends."""

import os
import re
import resource
import signal
from pathlib import Path

import pytest

from harness import (TIMEOUT, cli, parse_csv, read_csv, record, run_cli, select, values, wait_for_text, wait_until,
                     without_summary)


def test_duration_ends_a_recording_of_the_machine_on_standard_output():
    result = run_cli("record", "-o", "-", "--interval", "50ms", "--duration", "300ms")
    assert (result.returncode, without_summary(result.stderr)) == (0, "")
    rows = parse_csv(result.stdout)
    assert values(rows, "cpu.utilization", part="")
    assert float(rows[-1]["elapsed_s"]) >= 0.3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_ends_the_recording_with_a_whole_file(spawn, number):
    recorder = spawn(cli("record", "-o", "run.csv", "--interval", "20ms"),
                     preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    wait_for_text("run.csv", "monitor.cpu")
    recorder.send_signal(number)
    assert recorder.wait(TIMEOUT) == 0
    assert values(read_csv("run.csv"), "monitor.cpu")


def test_background_job_of_a_script_still_stops_on_kill_int(spawn):
    recorder = spawn(cli("record", "-o", "run.csv"), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    wait_for_text("run.csv", "monitor.cpu")
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(TIMEOUT) == 0


def test_recording_ends_with_the_last_of_the_named_processes(spawn):
    first, second = spawn(["cat"]), spawn(["cat"])
    recorder = spawn(cli("record", "-o", "run.csv", "--interval", "20ms", "--pid", first.pid, "--pid", second.pid))
    wait_for_text("run.csv", "process.cpu")
    first.communicate()
    wait_for_text("run.csv", "event.exit")
    size = os.path.getsize("run.csv")
    wait_until(lambda: Path("run.csv").read_bytes()[size:].count(b"monitor.cpu") > 1)
    second.communicate()
    assert recorder.wait(TIMEOUT) == 0
    exits = select(read_csv("run.csv"), "event.exit", tid="")
    assert [int(row["pid"]) for row in exits] == [first.pid, second.pid]


def test_force_replaces_a_longer_file():
    Path("recorded.csv").write_text("old\n" * 100_000)
    assert all(row["metric"] for row in record("--duration", "10ms"))


def test_patterns_that_never_matched_are_named(spawn):
    missed = run_cli("record", "-o", "-", "--duration", "50ms", "--name", "pyhton*", "--cgroup", "/no/such")
    assert missed.returncode == 0
    assert without_summary(missed.stderr) == \
        "loadline-cli: no process matched the name 'pyhton*' or the cgroup '/no/such'\n"
    spawn(["cat"])
    assert without_summary(run_cli("record", "-o", "-", "--duration", "50ms", "--name", "cat").stderr) == ""


def test_ending_gives_the_format_unless_it_is_named():
    outputs = {"a.csv": [], "b.loadline": ["--format", "csv"], "c.loadline": [], "d.csv": ["--format", "capture"]}
    for name, arguments in outputs.items():
        assert run_cli("record", "-o", name, "--duration", "10ms", *arguments).returncode == 0
    heads = [Path(name).read_bytes()[:8] for name in outputs]
    assert heads[0] == heads[1] == b"time,ela"
    assert heads[2] == heads[3] != b"time,ela" and len(heads[2]) == 8


def test_reader_that_leaves_ends_the_recording(spawn):
    recorder = spawn(cli("record", "-o", "-", "--interval", "20ms"))
    assert recorder.stdout.readline().startswith("time,")
    recorder.stdout.close()
    assert recorder.wait(TIMEOUT) == 1
    assert recorder.stderr.read() == "loadline-cli: cannot write to standard output: Broken pipe\n"


def test_repeated_signal_ends_a_recording_whose_reader_is_stuck(spawn):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with open(reading), open(writing, "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        recorder = spawn(cli("record", "-o", "-", "--verbose"), stdout=pipe)
        next(line for line in recorder.stderr if "Ctrl-C ends it" in line)
        wait_until(lambda: recorder.terminate() or recorder.poll() is not None)
    assert recorder.returncode == 128 + signal.SIGTERM


def test_file_size_limit_is_an_error_and_not_a_signal(spawn):
    recorder = spawn(cli("record", "-o", "run.csv", "--interval", "10ms"))
    wait_for_text("run.csv", "monitor.cpu")
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (1, 1))
    assert recorder.stderr.readline().startswith("loadline-cli: cannot write to run.csv: File too large;")
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 1
    assert "monitor.cpu" in Path("run.csv").read_text(errors="replace")


def test_own_limit_on_open_files_is_raised(spawn):
    recorder = spawn(cli("record", "-o", "run.csv"),
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 512)))
    wait_for_text("run.csv", "monitor.cpu")
    assert resource.prlimit(recorder.pid, resource.RLIMIT_NOFILE) == (512, 512)


def test_help_and_version_go_to_standard_output():
    assert re.fullmatch(r"loadline-cli \d+\.\d+\.\d+\n", run_cli("--version").stdout)
    result = run_cli("record", "--help")
    assert (result.returncode, result.stderr) == (0, "")
    assert "--interval" in result.stdout and "-- COMMAND" in result.stdout
