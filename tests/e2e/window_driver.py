"""Starts the `loadline` program on an X server of its own, and works it through the keyboard."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import WINDOW, read_csv, run, wait_until


@pytest.fixture
def no_display(monkeypatch):
    for variable in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM", "QT_QPA_PLATFORMTHEME", "XDG_SESSION_TYPE",
                     "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def x_server(no_display, monkeypatch):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"], stdout=subprocess.PIPE,
                          text=True) as server:
        monkeypatch.setenv("DISPLAY", ":" + server.stdout.readline().strip())
        yield server
        server.terminate()


def loadline(*arguments):
    return [str(WINDOW), *map(str, arguments)]


def log():
    return Path(os.environ["XDG_STATE_HOME"]) / "loadline/loadline.log"


def focus(title):
    """Waits for the window. With no window manager, nothing else would give it the keyboard."""
    # xdotool fails if any window goes while it searches, as one dialog does when it opens the next.
    command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync"]
    wait_until(lambda: run(command).returncode == 0)


def press(keys):
    focus("Loadline$")
    run(["xdotool", "key", keys], check=True)


def launch(command):
    press("ctrl+r")
    focus("Launch a Command")
    run(["xdotool", "type", "--", command], check=True)
    run(["xdotool", "key", "Return"], check=True)


def export(path):
    def opens():
        """The action is disabled for a moment after the last export's file has appeared."""
        press("ctrl+shift+e")
        return run(["timeout", "2", "xdotool", "search", "--sync", "--onlyvisible", "--name", title]).returncode == 0

    title = "Export Data$"
    wait_until(opens)
    focus(title)
    run(["xdotool", "key", "Return"], check=True)
    focus("Export Data As")
    run(["xdotool", "type", path], check=True)
    run(["xdotool", "key", "Return"], check=True)
    wait_until(Path(path).exists)
    return read_csv(path)


def export_until(condition):
    def attempt():
        rows = export(f"run{len(os.listdir())}.csv")
        return condition(rows) and rows
    return wait_until(attempt)
