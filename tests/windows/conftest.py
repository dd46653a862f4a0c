import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
pytest.register_assert_rewrite("harness", "wine")

from wine import PREFIX  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def wine_server():
    """One Wine for all tests. Its services start here, so that they hold no test's pipes open."""
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Wine decodes names by the locale, and would offer to download Mono and Gecko.
    os.environ.update(WINEPREFIX=str(PREFIX), WINEDEBUG="-all", LC_ALL="C.UTF-8",
                      WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        os.environ.pop(name, None)
    PREFIX.mkdir(exist_ok=True)
    subprocess.run(["wineserver", "--persistent=300"], **quiet)
    try:
        subprocess.run(["wine", "cmd", "/c", "exit"], check=True, **quiet)
        yield
    finally:
        subprocess.run(["wineserver", "--kill"], **quiet)  # Only the one of WINEPREFIX.


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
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
