"""A launched command finds what it would if it were run directly, and nothing that befalls Loadline harms it."""

import os
import resource
import signal
from pathlib import Path

import pytest

from harness import (TIMEOUT, cli, python, read_csv, record, run, select, values, wait_for_text, wait_until,
                     without_summary)

RECORD = cli("record", "-o", "run.csv", "--force", "--interval", "20ms")
WAITS_THEN_EXITS_7 = ["sh", "-c", "echo ready; read -r line; echo \"got $line\"; exit 7"]


def unusual_start():
    os.umask(0o027)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, 512))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Sanitizers lower this one before main().
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGCHLD):
        signal.signal(number, signal.SIG_IGN)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGUSR1})


def usual_start():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.parametrize("start", [usual_start, unusual_start])
@pytest.mark.parametrize("command", [
    ["grep", "-E", "^(Umask|SigBlk|SigIgn|NSpgid|NSsid|Cpus_allowed):", "/proc/self/status"],
    ["cat", "/proc/self/limits", "/proc/self/timerslack_ns"],
    ["env"],
    ["printf", "[%s]", "", "two words", "--", "--force", "*"],
], ids=lambda command: command[0])
def test_command_starts_as_in_a_direct_run(command, start):
    direct = run(command, preexec_fn=start)
    launched = run([*RECORD, "--", *command], preexec_fn=start)
    assert direct.stdout
    assert (launched.returncode, launched.stdout, without_summary(launched.stderr)) == (0, direct.stdout, "")


@pytest.mark.parametrize("closed", [(), (0,), (1,), (0, 1, 2)])
def test_command_has_the_descriptors_that_loadline_was_given_and_no_others(closed):
    report = python("""if True:
        import os
        links = [f"/proc/self/fd/{number}" for number in range(1024)]
        found = [(link, os.readlink(link)) for link in links if os.path.lexists(link)]
        open("descriptors", "w").write(repr(found))""")

    def descriptors(command):
        result = run(command, stdin=given, stdout=given, stderr=given, pass_fds=[given.fileno()],
                     preexec_fn=lambda: [os.close(number) for number in closed])
        assert result.returncode == 0
        found = Path("descriptors").read_text()
        os.remove("descriptors")
        return found

    with open("given", "w+") as given:
        assert descriptors([*RECORD, "--verbose", "--", *report]) == descriptors(report)
    assert values(read_csv("run.csv"), "process.cpu")


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 42", 42), ("kill -KILL $$", 137)])
@pytest.mark.parametrize("on_child_exit", [signal.SIG_DFL, signal.SIG_IGN])
def test_exit_status_is_passed_on(script, status, on_child_exit):
    result = run([*RECORD, "--", "sh", "-c", script], preexec_fn=lambda: signal.signal(signal.SIGCHLD, on_child_exit))
    assert result.returncode == status


def test_script_without_an_interpreter_line_runs_as_in_a_shell(monkeypatch):
    Path("script").write_text("echo \"ran with $1\"")
    Path("script").chmod(0o755)
    monkeypatch.setenv("PATH", "/nowhere:")
    assert run([*RECORD, "--", "script", "this"]).stdout == "ran with this\n"


def test_last_frame_has_all_the_cpu_time_of_a_command_shorter_than_the_interval():
    rows = record("--interval", "1h", "--", *python("""if True:
        import os, time
        while time.process_time() < 0.3:
            pass
        os._exit(0)"""))
    [row] = select(rows, "process.cpu")
    assert float(row["value"]) / 100 * float(row["elapsed_s"]) == pytest.approx(0.3, abs=0.05)
    assert select(rows, "event.exit", pid=row["pid"], tid="")


def test_command_line_glob_matches_the_command_and_nothing_of_loadline():
    word = f"glob-{os.getpid()}"
    rows = record("--interval", "20ms", "--no-children", "--cmdline", f"*{word}*", "--", "sh", "-c", "sleep 1.2", word)
    assert {row["process"] for row in select(rows, "process.cpu")} <= {"sh", "sleep"}
    assert select(rows, "process.cpu")


def test_command_outlives_the_duration(spawn):
    recorder = spawn([*RECORD, "--duration", "50ms", "--", *WAITS_THEN_EXITS_7])
    headline = recorder.stderr.readline()
    assert "to run.csv; waiting for sh" in headline
    assert values(read_csv("run.csv"), "process.cpu", process="sh")
    print("input", file=recorder.stdin, flush=True)
    assert recorder.wait(TIMEOUT) == 7
    assert (recorder.stdout.read(), without_summary(headline + recorder.stderr.read())) == ("ready\ngot input\n", "")


@pytest.mark.parametrize("output_format", ["csv", "capture"])
def test_command_outlives_a_full_disk(spawn, output_format):
    recorder = spawn([*RECORD, "-o", "/dev/full", "--format", output_format, "--", *WAITS_THEN_EXITS_7])
    assert "No space left on device; waiting for sh" in recorder.stderr.readline()
    assert recorder.communicate("input\n", TIMEOUT) == ("ready\ngot input\n", "")
    assert recorder.returncode == 7


def test_command_outlives_loadline_and_nothing_else_does(spawn):
    def running(pid):
        try:
            return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return False

    recorder = spawn([*RECORD, "--", *WAITS_THEN_EXITS_7])
    wait_for_text("run.csv", "process.cpu")
    children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
    recorder.kill()
    recorder.wait(TIMEOUT)
    wait_until(lambda: sum(map(running, children)) == 1)
    assert recorder.communicate("input\n", TIMEOUT) == ("ready\ngot input\n", "")
