import pytest

pytest.register_assert_rewrite("harness")

from cgroups import group  # noqa: E402, F401
from prometheus import exporter, prometheus  # noqa: E402, F401
from spawning import spawn  # noqa: E402, F401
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
