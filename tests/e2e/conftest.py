import contextlib
import os
import signal
import subprocess

import pytest

pytest.register_assert_rewrite("harness")

from cgroups import group  # noqa: E402, F401
from prometheus import exporter, prometheus  # noqa: E402, F401
from window_driver import no_display, x_server  # noqa: E402, F401


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Every test runs in an empty folder, with XDG folders of its own."""
    home = tmp_path_factory.mktemp("xdg")
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={home}/no-bus")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def spawn():
    """Starts a command in a session of its own, with pipes for text. The test's end kills its process group."""
    started = []

    def start(command, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command, encoding="utf-8", start_new_session=True, **{**pipes, **options}))
        return started[-1]

    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError), process:
            os.killpg(process.pid, signal.SIGKILL)
