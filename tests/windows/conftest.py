import os
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
pytest.register_assert_rewrite("harness", "wine")

from spawning import spawn  # noqa: E402, F401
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
