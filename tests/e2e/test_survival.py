"""The recorder and the window on a machine that turns against them."""

import json
import os
import resource
import signal
import time
from pathlib import Path

import pytest

from harness import BUILD, TIMEOUT, cli, parse_csv, python, run, run_cli, select, values, wait_for_text, wait_until
from window_driver import focus, loadline, press

THREADS = """
import sys, threading
threading.stack_size(1 << 16)
for _ in range(int(sys.argv[1]) - 1):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True)
sys.stdin.read()
"""


def exported(path, metric):
    result = run_cli("export", path, "-o", "-", "--metric", metric)
    assert result.returncode == 0, result.stderr
    return parse_csv(result.stdout)


def has_frames(path):
    return "monitor.cpu" in run_cli("export", path, "-o", "-", "--metric", "monitor.cpu").stdout


def finish(recorder):
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0, recorder.stderr.read()


def hang_the_driver(monkeypatch, seconds):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "fake-nvml"), prepend=os.pathsep)
    monkeypatch.setenv("LOADLINE_FAKE_NVML", "gpus.json")
    Path("gpus.json").write_text(json.dumps({"gpus": [{}], "log": "calls", "delays_ms": {"*": seconds * 1000}}))


def write_long_log(path, rows):
    with open(path, "w") as file:
        file.write("timestamp, index, utilization.gpu [%]\n")
        for second in range(rows):
            file.write(f"{time.strftime('%Y/%m/%d %H:%M:%S', time.gmtime(1_780_000_000 + second))}.000, 0, 50 %\n")


def test_5000_threads_are_all_read_with_256_descriptors(spawn):
    job = spawn(python(THREADS, 5000))
    job.stdout.readline()
    result = run_cli("record", "--pid", job.pid, "--interval", "1s", "--duration", "1s", "-o", "run.loadline",
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)))
    assert result.returncode == 0, result.stderr
    assert len({row["tid"] for row in exported("run.loadline", "thread.cpu") if row["value"]}) == 5000
    assert values(exported("run.loadline", "memory.used"), "memory.used")


def test_ticks_missed_while_stopped_are_counted_and_not_made_up_for(spawn):
    interval = 0.05
    recorder = spawn(cli("record", "--interval", interval, "-o", "run.loadline"))
    wait_until(lambda: has_frames("run.loadline"))
    recorder.send_signal(signal.SIGSTOP)
    os.waitpid(recorder.pid, os.WUNTRACED)
    time.sleep(20 * interval)
    recorder.send_signal(signal.SIGCONT)
    wait_until(lambda: max(values(exported("run.loadline", "monitor.*"), "monitor.ticks.missed")) >= 18)
    finish(recorder)

    ticks = select(exported("run.loadline", "monitor.*"), "monitor.ticks.missed")[:-1]  # The last is off the grid.
    for taken, row in enumerate(ticks, 1):
        points = taken + int(row["value"])
        assert -0.002 <= float(row["elapsed_s"]) - points * interval <= interval + 0.002


def test_a_signal_ends_the_wait_for_a_driver_that_hangs_at_the_start(spawn, monkeypatch):
    hang_the_driver(monkeypatch, 9)  # Less than the recorder would wait, so that waiting shows as a second call.
    recorder = spawn(cli("record", "-o", "run.loadline"))
    wait_for_text("calls", "nvml")
    finish(recorder)
    assert len(Path("calls").read_text().splitlines()) == 1
    assert run_cli("report", "run.loadline").returncode == 0


@pytest.mark.window
def test_the_window_quits_while_a_driver_hangs(x_server, spawn, monkeypatch):
    hang_the_driver(monkeypatch, 10 * TIMEOUT)
    window = spawn(loadline())
    wait_for_text("calls", "nvml")
    press("ctrl+q")
    assert window.wait(TIMEOUT) == 0


@pytest.mark.window
def test_the_progress_of_a_file_takes_the_key_that_quits(x_server, spawn):
    write_long_log("long.csv", 200_000)
    window = spawn(loadline(*["long.csv"] * 40))
    focus("^Opening")
    run(["xdotool", "key", "ctrl+q"], check=True)
    assert window.wait(TIMEOUT) == 0


@pytest.mark.window
def test_the_window_quits_while_a_file_loads_and_leaves_nothing_behind(x_server, spawn):
    write_long_log("long.csv", 200_000)
    window = spawn(loadline("long.csv"))
    wait_until(lambda: "long.csv" in run(["ls", "-l", f"/proc/{window.pid}/fd"]).stdout)
    window.terminate()
    assert window.wait(TIMEOUT) in (0, -signal.SIGTERM)
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("loadline/*"))
