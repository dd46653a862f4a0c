import contextlib
import os
import signal
import subprocess

import pytest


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
