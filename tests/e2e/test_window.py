"""The `loadline` program, on an X server of its own."""

import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from harness import TIMEOUT, cli, python, run, select, values, wait_for_text, wait_until
from window_driver import export, export_until, focus, launch, loadline, log, press

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("no_display")]

LEAVES_A_FILE = ["--", "touch", "launched"]


def launch_python(source):
    """Launches Python code from the dialog, and gives its log once that has a line."""
    Path("job.py").write_text(source)
    launch(shlex.join([sys.executable, "job.py"]))
    output = wait_until(lambda: next(log().parent.glob("launches/*.log"), None))
    wait_for_text(output, "\n")
    return output


def cpu_seconds(rows, pid):
    readings = select(rows, "process.cpu", pid=pid)
    # The first reading covers the time since the tick before it.
    ticks = [float(row["elapsed_s"]) for row in select(rows, "monitor.ticks.missed")]
    total, before = 0, max((tick for tick in ticks if tick < float(readings[0]["elapsed_s"])), default=0)
    for row in readings:
        total += float(row["value"]) / 100 * (float(row["elapsed_s"]) - before)
        before = float(row["elapsed_s"])
    return total


def assert_refused(result, status, cause):
    assert (result.returncode, result.stdout) == (status, "")
    assert len(result.stderr.splitlines()) == 1 and cause in result.stderr, result.stderr
    assert not Path("launched").exists()


@pytest.mark.parametrize("arguments, status, cause", [
    (["--pid", 2**22 + 1, *LEAVES_A_FILE], 1, str(2**22 + 1)),
    (["--interval", "soon", *LEAVES_A_FILE], 2, "soon"),
    (["--device", "GPU-nowhere", *LEAVES_A_FILE], 1, "GPU-nowhere"),
    (["--", "no-such-program"], 127, "no-such-program"),
])
def test_bad_input_gets_one_line_before_anything_is_launched(x_server, arguments, status, cause):
    assert_refused(run(loadline(*arguments)), status, cause)


def test_a_missing_display_is_named():
    assert_refused(run(loadline(*LEAVES_A_FILE)), 1, "no display")


def test_a_display_that_has_gone_is_named(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":999")  # A number that was just given up would go to the next test's server.
    assert_refused(run(loadline(*LEAVES_A_FILE)), 1, "DISPLAY=:999")


def test_a_command_is_recorded_from_its_start_and_the_window_outlives_it(x_server, spawn):
    job = "import os, sys, time\nwhile time.process_time() < 0.5: pass\nprint(os.getpid(), *sys.argv[1:])\nsys.exit(3)"
    window = spawn(loadline("--interval", "50ms", "--", *python(job, "-style", "--help")))
    pid, *arguments = window.stdout.readline().split()
    assert arguments == ["-style", "--help"]
    wait_for_text(log(), "exited with status 3")

    rows = export_until(lambda rows: select(rows, "event.exit", pid=pid, tid=""))
    assert cpu_seconds(rows, pid) == pytest.approx(0.5, abs=0.1)

    press("ctrl+q")
    assert window.wait(TIMEOUT) == 3
    assert window.stderr.read() == ""


def test_a_commands_last_cpu_time_is_read_at_a_long_interval(x_server, spawn):
    job = "import os, time\nprint(os.getpid(), flush=True)\nwhile time.process_time() < 1: pass"
    window = spawn(loadline("--interval", "1h", "--pid", spawn(["cat"]).pid, "--", *python(job)))
    pid = window.stdout.readline().strip()
    wait_for_text(log(), "exited with status 0")
    assert cpu_seconds(export("run.csv"), pid) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("option", ["--pid", "--name"])
def test_a_process_is_watched_with_no_click(x_server, spawn, option):
    name = f"job-{os.getpid()}"
    job = spawn(python("import sys; open('/proc/self/comm', 'w').write(sys.argv[1]); print(flush=True); input()", name))
    job.stdout.readline()
    spawn(loadline(option, job.pid if option == "--pid" else name + "*"))
    export_until(lambda rows: values(rows, "thread.cpu.time", pid=job.pid))


def test_closing_the_window_leaves_the_command_running(x_server, spawn):
    window = spawn(loadline("--", *python("import sys; sys.exit(int(input()))")))
    press("ctrl+q")
    assert "waiting for" in window.stderr.readline()
    window.communicate("7\n", timeout=TIMEOUT)
    assert window.returncode == 7


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_job_from_the_dialog_outlives_the_window_and_no_signal_is_asked_about(x_server, spawn, ending):
    window = spawn(loadline())
    output = launch_python("import os, time\nparent = os.getppid()\nprint('started')\n"
                           "while os.getppid() == parent: time.sleep(0.01)\nprint('still here')")
    os.killpg(window.pid, ending)
    window.communicate(timeout=TIMEOUT)
    assert window.returncode == (-ending if ending == signal.SIGKILL else 0)
    wait_for_text(output, "still here")


def test_a_job_from_the_dialog_is_recorded_from_its_start_at_a_long_interval(x_server, spawn):
    window = spawn(loadline("--interval", "1h"))
    output = launch_python("import os, time\nprint(os.getpid())\nwhile time.process_time() < 1: pass\nexit(3)")
    pid = output.read_text().strip()
    rows = export_until(lambda rows: select(rows, "event.exit", pid=pid, tid=""))
    assert cpu_seconds(rows, pid) == pytest.approx(1, abs=0.1)
    press("ctrl+q")
    assert window.wait(TIMEOUT) == 0


def test_ctrl_c_ends_the_command_first_and_the_window_next(x_server, spawn):
    window = spawn(loadline("--", "sleep", 600))
    focus("Loadline$")
    os.killpg(window.pid, signal.SIGINT)
    wait_for_text(log(), "exited with status 130")
    focus("Loadline$")
    os.killpg(window.pid, signal.SIGINT)
    assert window.wait(TIMEOUT) == 130


def test_a_file_is_shown_and_nothing_is_sampled(x_server, spawn):
    assert run(cli("record", "--duration", "0.3", "--interval", "50ms", "-o", "short run.loadline")).returncode == 0
    window = spawn(loadline("--verbose", "short run.loadline"))
    focus("^short run.loadline")
    wait_for_text(log(), "first picture")
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("loadline/*"))
    press("ctrl+w")
    assert window.wait(TIMEOUT) == 0


@pytest.mark.parametrize("name, contents, cause", [
    ("missing.loadline", None, "No such file"),
    (".", None, "directory"),
    ("empty.loadline", "", "is empty"),
    ("gpu.log", "2026/03/01 10:15:00.000, 20, 512\n2026/03/01 10:15:01.000, 90, 512\n", "--columns"),
])
def test_a_bad_file_gets_one_line_before_anything_is_launched(x_server, name, contents, cause):
    if contents is not None:
        Path(name).write_text(contents)
    assert_refused(run(loadline(name, *LEAVES_A_FILE)), 1, cause)
