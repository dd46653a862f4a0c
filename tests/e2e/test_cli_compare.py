import json
from pathlib import Path

import pytest

from harness import python, run_cli

HEADING = "time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note\n"


def write_run(name, pid, cpus, marker_at, helper=False):
    """One reading a second of a process `train`, with a marker."""
    text = HEADING
    for second, cpu in enumerate(cpus, 1):
        start = f"2026-03-01T10:15:{second:02}.000Z,{second}.000,node7,"
        text += f"{start},{pid},train,,,5.00,,process.cpu,{cpu},%,\n"
        text += f"{start},{pid},train,,,5.00,,process.memory.rss,4096,B,\n"
        if helper:
            text += f"{start},{pid + 1},helper,,,6.00,,process.cpu,70,%,\n"
        if second == marker_at:
            text += f"{start},,,,,,,event.marker,,,loaded\n"
    Path(name).write_text(text)
    return name


def compare(*arguments):
    result = run_cli("compare", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def differences(*files):
    document = json.loads(compare(*files, "--json"))
    assert document["version"] == 1
    return document["differences"]


@pytest.fixture
def runs():
    return write_run("a.csv", 100, [10] * 4 + [100] * 4, 4), write_run("b.csv", 200, [20] * 2 + [200] * 2, 2, True)


def test_json_has_both_figures_overall_and_by_phase(runs):
    rows = {(row["series"], row["phase"]): row for row in differences(*runs)}
    figures = {key: (row["a"], row["b"]) for key, row in rows.items()}
    assert figures["duration", None] == (8, 4)
    assert figures["duration", "loaded → end"] == (4, 2)
    train, helper = rows["process.cpu train", None], rows["process.cpu helper (not watched)", None]
    assert (train["a"], train["b"], train["change"]) == (55, 110, 1)
    assert (train["a_subject"]["pid"], train["b_subject"]["pid"]) == (100, 200)
    assert figures[train["series"], "start → loaded"] == (10, 20)
    assert (helper["a"], helper["a_note"], helper["b"], helper["change"]) == (None, "absent", 70, None)


def test_text_says_what_only_one_run_has(runs):
    lines = [" ".join(line.split()) for line in compare(*runs).splitlines()]
    assert lines[lines.index("Overall") + 1] == "duration 8 s 4 s -50 %"
    assert "process.cpu train mean 55 % 110 % +100 %" in lines
    assert "process.cpu helper (not watched) mean - 70 % only in B" in lines
    assert "Phase loaded → end" in lines


def test_two_real_runs_show_the_memory_that_one_took():
    for name, size in ("a.loadline", 1), ("b.loadline", 100):
        program = python(f"import time; kept = b'x' * ({size} << 20); time.sleep(1)")
        assert run_cli("record", "-o", name, "--interval", "50ms", "--", *program).returncode == 0
    memory, = (row for row in differences("a.loadline", "b.loadline")
               if row["metric"] == "process.memory.rss" and "not watched" not in row["series"])
    assert memory["a_subject"]["pid"] != memory["b_subject"]["pid"]
    assert memory["b"] - memory["a"] > 80 << 20
    assert all(row["a"] == row["b"] for row in differences("b.loadline", "b.loadline"))


@pytest.mark.parametrize("arguments, status, words", [
    (["a.csv"], 2, "two files"),
    (["a.csv", "b.csv", "a.csv"], 2, "two files"),
    (["-", "-"], 2, "standard input"),
    (["a.csv", "missing.loadline"], 1, "missing.loadline"),
    (["junk", "b.csv"], 1, "junk"),
])
def test_bad_input_is_named(runs, arguments, status, words):
    Path("junk").write_bytes(bytes(range(256)))
    result = run_cli("compare", *arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert words in result.stderr
