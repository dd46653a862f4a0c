"""The `loadline` program, on a headless Wayland compositor of its own."""

import os
import signal
from pathlib import Path

import pytest

from harness import REPOSITORY, TIMEOUT, WINDOW, run_cli, wait_for_text, wait_until

pytestmark = [pytest.mark.window, pytest.mark.usefixtures("no_display")]

WAYLAND = {"WAYLAND_DISPLAY": "test", "QT_QPA_PLATFORM": "wayland"}


def start_compositor(spawn):
    compositor = spawn(["weston", "--backend=headless-backend.so", "--shell=kiosk-shell.so", "--socket=test",
                        "--scale=2", "--no-config", "--log=weston.log"])
    wait_until((Path(os.environ["XDG_RUNTIME_DIR"]) / "test").exists)
    return compositor


def test_the_window_draws_at_the_outputs_scale_and_names_its_desktop_entry(spawn, monkeypatch):
    monkeypatch.delenv("QT_SCALE_FACTOR", raising=False)
    start_compositor(spawn)

    # With WAYLAND_DEBUG, libwayland prints every request.
    wayland = {**WAYLAND, "WAYLAND_DEBUG": "client"}
    # Qt 6.4's plugin and the EGL driver never free a few hundred bytes of their own.
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")
    with open("requests", "w") as requests:
        window = spawn([str(WINDOW)], env={**os.environ, **wayland}, stderr=requests)
    entry, = (REPOSITORY / "resources").glob("*.desktop")
    for request in (f'set_app_id("{entry.stem}")', "set_buffer_scale(2)", ".attach(wl_buffer"):
        wait_for_text("requests", request)

    window.terminate()
    assert window.wait(TIMEOUT) in (0, -signal.SIGTERM)


def test_the_recording_is_kept_when_the_compositor_goes(spawn):
    compositor = start_compositor(spawn)
    window = spawn([str(WINDOW), "--interval", "50ms"], env={**os.environ, **WAYLAND})
    spools = Path(os.environ["XDG_CACHE_HOME"]) / "loadline"
    wait_until(lambda: any("memory.used" in run_cli("export", piece, "-o", "-").stdout
                           for piece in spools.glob("*/*.loadline")))
    compositor.terminate()
    assert window.wait(TIMEOUT) == 1
    assert len(list(Path(os.environ["XDG_DATA_HOME"]).glob("loadline/recordings/*.loadline"))) == 1
