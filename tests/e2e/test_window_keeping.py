"""The real window keeps its recording however it ends, and goes on while its disks stall or are full."""

import json
import os
import re
import signal
import stat
import sys
from pathlib import Path

import pytest

from bad_disk import BadDisk
from harness import TIMEOUT, parse_csv, python, run, run_cli, select, values, wait_for_text, wait_until
from window_driver import export_until, focus, launch, loadline, log, press

pytestmark = pytest.mark.window

QUESTION = "^Recording Not Written"
# Holds 200 MiB for a second at each line of its input, and exits with 3 at the end.
SPIKER = """if True:
    import signal, sys, time
    signal.signal(signal.SIGTERM, lambda *_: print("saving", flush=True))
    while sys.stdin.readline():
        held = b"x" * (200 << 20)
        time.sleep(1)
        del held
        print("freed", flush=True)
    sys.exit(3)"""


def folder(kind):
    return Path(os.environ[f"XDG_{kind}_HOME"]) / "loadline"


def kept():
    """The rows of the only kept recording, and its note."""
    [path] = folder("DATA").glob("recordings/*.loadline")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    result = run_cli("export", path, "-o", "-")
    assert (result.returncode, result.stderr) == (0, "")
    return parse_csv(result.stdout), json.loads(path.with_name(f".{path.name}.json").read_text())


def has_spike(rows):
    return max(values(rows, "process.memory.rss"), default=0) > 200 << 20


def start_spiker(spawn, **options):
    window = spawn(loadline("--interval", "50ms", "--", *python(SPIKER)), **options)
    export_until(lambda rows: values(rows, "process.cpu"))
    return window


def spike(window):
    print(file=window.stdin, flush=True)
    assert window.stdout.readline() == "freed\n"


def quit_anyway(window):
    """Gives the exit status. The question comes only if the window has noticed the trouble by then."""
    def is_asked():
        return run(["xdotool", "search", "--onlyvisible", "--name", QUESTION]).returncode == 0

    press("ctrl+q")
    if wait_until(lambda: "ended" if window.poll() is not None else is_asked()) != "ended":
        focus(QUESTION)
        run(["xdotool", "key", "alt+a"], check=True)
    return window.wait(TIMEOUT)


def end_spiker(window):
    window.stdin.close()
    wait_for_text(log(), "exited with status 3")


@pytest.mark.parametrize("ending", ["ctrl+w", "ctrl+q", signal.SIGTERM, signal.SIGHUP, signal.SIGINT, "logout"])
def test_the_recording_is_kept_however_the_window_ends(x_server, spawn, ending):
    window = spawn(loadline("--interval", "50ms"))
    shown = export_until(lambda rows: values(rows, "memory.used"))
    if ending == "logout":
        x_server.terminate()
    elif isinstance(ending, str):
        press(ending)
    else:
        window.send_signal(ending)
    assert window.wait(TIMEOUT) == (1 if ending == "logout" else 0)
    rows, note = kept()
    assert select(rows, "memory.used")[:len(select(shown, "memory.used"))] == select(shown, "memory.used")
    assert note["state"] == "closed"
    assert not list(folder("CACHE").iterdir())


def test_a_command_that_saves_its_state_after_sigterm_is_recorded_to_its_end(x_server, spawn):
    window = start_spiker(spawn)
    window.terminate()
    assert window.stdout.readline() == "saving\n"
    spike(window)
    window.stdin.close()
    assert window.wait(TIMEOUT) == 3
    rows, note = kept()
    assert has_spike(rows) and select(rows, "event.exit")
    assert note["exit_status"] == 3 and note["command"].startswith(sys.executable)


@pytest.mark.parametrize("state", ["stall", "full", "quota"])
def test_a_bad_home_costs_no_reading_and_the_window_answers(x_server, spawn, state):
    disk = BadDisk(*map(folder, ["CACHE", "CONFIG", "DATA", "STATE"]))
    window = start_spiker(spawn, env=disk.environment())
    disk.become(state)
    spike(window)
    press("ctrl+comma")  # It reads the settings.
    focus("^Preferences")
    run(["xdotool", "key", "Escape"], check=True)
    disk.become("ok")
    end_spiker(window)
    assert quit_anyway(window) == 3
    rows, _ = kept()
    assert has_spike(rows) and all(tick["value"] for tick in select(rows, "monitor.ticks.missed"))


def test_the_window_starts_and_quits_while_the_spools_and_the_logs_disk_is_stalled(x_server, spawn):
    disk = BadDisk(folder("CACHE"), folder("STATE"))
    disk.become("stall")
    window = spawn(loadline("--interval", "50ms"), env=disk.environment())
    export_until(lambda rows: values(rows, "memory.used"))
    assert quit_anyway(window) == 0
    assert values(kept()[0], "memory.used")


def test_the_window_quits_on_a_home_that_never_answers_and_says_what_is_lost(x_server, spawn):
    disk = BadDisk(*map(folder, ["CACHE", "CONFIG", "DATA", "STATE"]))
    window = spawn(loadline("--interval", "50ms"), env=disk.environment())
    launch("echo started")
    export_until(lambda rows: select(rows, "event.exit"))
    disk.become("stall")
    press("ctrl+comma")
    focus("^Preferences")
    run(["xdotool", "key", "Escape"], check=True)
    assert quit_anyway(window) == 1
    assert re.search("the end of the recording of .* is lost", window.stderr.read())


def test_the_window_quits_on_a_home_over_its_quota_and_says_what_is_lost(x_server, spawn):
    disk = BadDisk(folder("CACHE"), folder("DATA"))
    window = spawn(loadline("--interval", "50ms"), env=disk.environment())
    export_until(lambda rows: values(rows, "memory.used"))
    disk.become("quota")
    window.terminate()
    assert window.wait(TIMEOUT) == 1
    assert re.search("is lost: .*quota", window.stderr.read())


def test_the_window_quits_on_a_home_that_is_really_full(x_server, spawn):
    if os.geteuid() != 0 or run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs privilege: to mount a small file system")
    Path("small").mkdir()
    folders = {f"XDG_{kind}_HOME": f"{os.getcwd()}/small/{kind}" for kind in ("CACHE", "DATA")}
    window = spawn(["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=64k tmpfs small && exec "$@"', "sh",
                    *loadline("--interval", "50ms")], env={**os.environ, **folders})
    export_until(lambda rows: values(rows, "memory.used"))
    assert run(["cp", "/dev/zero", f"/proc/{window.pid}/cwd/small/fill"]).returncode == 1
    wait_for_text(log(), "held in memory")
    window.terminate()
    assert window.wait(TIMEOUT) == 1
    assert re.search("is lost: .*No space", window.stderr.read())


def test_a_save_that_waits_for_the_spools_disk_does_not_hold_up_quitting(x_server, spawn):
    disk = BadDisk(folder("CACHE"))
    window = start_spiker(spawn, env=disk.environment())
    syncs = disk.syncs()
    wait_until(lambda: disk.syncs() > syncs + 3)  # The start is then no longer in memory.
    disk.become("stall")
    spike(window)
    end_spiker(window)
    press("ctrl+s")
    focus("^Save Capture")
    run(["xdotool", "type", "saved.loadline"], check=True)
    run(["xdotool", "key", "Return"], check=True)
    wait_until(lambda: list(Path().glob(".loadline-*.part")))
    window.terminate()
    assert window.wait(10) == 3
    assert has_spike(kept()[0])


def test_closing_offers_to_save_what_is_only_in_memory(x_server, spawn):
    disk = BadDisk(folder("CACHE"), folder("DATA"))
    window = start_spiker(spawn, env=disk.environment())
    disk.become("full")
    spike(window)
    wait_for_text(log(), "held in memory")
    press("ctrl+w")
    focus(QUESTION)
    run(["xdotool", "key", "Return"], check=True)
    focus("^Save Capture")
    run(["xdotool", "type", "saved.loadline"], check=True)
    run(["xdotool", "key", "Return"], check=True)
    wait_until(Path("saved.loadline").exists)
    assert has_spike(parse_csv(run_cli("export", "saved.loadline", "-o", "-").stdout))
