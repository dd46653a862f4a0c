"""The real window's recording is found again in the list of the next one."""

from pathlib import Path

import pytest

from harness import TIMEOUT, parse_csv, run, run_cli, select, wait_until
from window_driver import export_until, focus, launch, loadline, press

pytestmark = pytest.mark.window


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_a_launch_is_opened_from_the_next_windows_list(x_server, spawn, ending):
    first = spawn(loadline("--interval", "50ms"))
    launch("true --api-key hunter2")
    export_until(lambda rows: select(rows, "event.exit"))
    getattr(first, ending)()
    first.wait(TIMEOUT)

    spawn(loadline())
    title = r"^true --api-key \*\*\*, "

    def opens():
        """Enter does nothing until the list has been read."""
        press("ctrl+shift+o")
        focus("^Earlier Recordings")
        run(["xdotool", "key", "Return"], check=True)
        return run(["timeout", "2", "xdotool", "search", "--sync", "--onlyvisible", "--name", title]).returncode == 0

    wait_until(opens)
    focus(title)
    run(["xdotool", "key", "ctrl+s"], check=True)
    focus("^Save Capture")
    run(["xdotool", "type", "again.loadline"], check=True)
    run(["xdotool", "key", "Return"], check=True)
    wait_until(Path("again.loadline").exists)
    assert select(parse_csv(run_cli("export", "again.loadline", "-o", "-").stdout), "event.exit")
