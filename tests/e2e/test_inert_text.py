"""Names that hold terminal escapes and direction overrides, in everything that the command line prints."""

import json
import os
import re
import unicodedata
from pathlib import Path

import pytest

from harness import REPOSITORY, python, read_csv, run_cli

NAME = "a\u202e\x1b[2J\x9b\u2028"
SHOWN = r"a\u202e\x1b[2J\u009b\u2028"
HEBREW = "אימון"

JOB = f"""
import sys, threading, time
sys.path.insert(0, {str(REPOSITORY / "core/sdk/python")!r})
import loadline

def work(name):
    open("/proc/thread-self/comm", "wb").write(name.encode())
    while True:
        loadline.value(name, 7)
        time.sleep(0.02)

for name in sys.argv[1:]:
    threading.Thread(target=work, args=[name], daemon=True).start()
open("/proc/self/comm", "wb").write(sys.argv[1].encode())
print("ready", flush=True)
while True:
    loadline.checkpoint(sys.argv[1])
    time.sleep(0.1)
"""


def active_characters(text):
    """By Python's own tables of Unicode."""
    explicit = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
    return {c for c in text.replace("\n", "")
            if unicodedata.category(c) in {"Cc", "Zl", "Zp"} or unicodedata.bidirectional(c) in explicit}


@pytest.fixture
def job(spawn):
    process = spawn(python(JOB, NAME, HEBREW))
    assert process.stdout.readline() == "ready\n"
    return process


def test_reports_messages_and_the_log_are_inert_and_data_keeps_the_name(job):
    capture = f"{NAME}.loadline"
    recorded = run_cli("record", "--pid", job.pid, "--interval", "50ms", "--duration", "1s", "-o", capture)
    assert recorded.returncode == 0, recorded.stderr
    report, document = (run_cli("report", capture, *options).stdout for options in ([], ["--json"]))
    compared = run_cli("compare", capture, capture).stdout
    missing = run_cli("report", NAME).stderr
    for text in (recorded.stderr, report, compared, missing):
        assert SHOWN in text
    logs = [path.read_text() for path in Path(os.environ["XDG_STATE_HOME"]).glob("loadline/*.log")]
    for text in (recorded.stderr, report, document, compared, missing, *logs,
                 run_cli("compare", "--json", capture, capture).stdout,
                 run_cli("export", capture, "--wide", "-o", "-").stdout.splitlines()[0],
                 run_cli(NAME).stderr, run_cli("record", "--" + NAME).stderr,
                 run_cli("doctor", "--sysroot", NAME).stderr):
        assert text and not active_characters(text), text
    assert HEBREW in report and not re.search(HEBREW + r"[ (]*\d", report)

    assert json.dumps(NAME) in json.dumps(json.loads(document))
    assert run_cli("export", capture, "--wide", "-o", "wide.csv").returncode == 0
    assert run_cli("export", "wide.csv", "-o", "run.csv").returncode == 0
    assert NAME in {row["process"] for row in read_csv("run.csv")}


def test_metrics_are_inert_and_an_ordinary_name_is_matched_as_it_is(job, exporter):
    served = exporter("--pid", job.pid, "--threads", 5, "--interval", "100ms")
    page = served.wait_for(lambda page: page.values("loadline_thread_cpu_ratio", thread=HEBREW))
    assert page.values("loadline_process_info", process=SHOWN) == [1]
    assert not active_characters(page.text)
