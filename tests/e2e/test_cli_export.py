import json
import os
import shutil
import signal
import subprocess
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from harness import TIMEOUT, cli, parse_csv, run_cli, select, values, wait_for_text, wait_until, without_summary


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    """A second of a shell that is named like a formula."""
    folder = tmp_path_factory.mktemp("recording")
    shutil.copy("/bin/sh", folder / "=1+1")
    result = run_cli("record", "-o", folder / "run.loadline", "--interval", "50ms", "--", folder / "=1+1", "-c",
                     "sleep 1; :", env={**os.environ, "XDG_STATE_HOME": str(folder)})
    assert result.returncode == 0, result.stderr
    return folder / "run.loadline"


def output_of(*arguments, **options):
    result = run_cli(*arguments, **options)
    errors = without_summary(result.stderr) if arguments[0] == "record" else result.stderr
    assert (result.returncode, errors) == (0, "")
    return result.stdout


def export(source, *options):
    return output_of("export", source, "-o", "-", *options)


def test_a_range_has_the_rows_whose_times_it_names(capture):
    rows = [row for row in parse_csv(export(capture)) if row["value"]]
    times = sorted({row["elapsed_s"] for row in rows}, key=float)[1:-1]
    part = parse_csv(export(capture, "--from", times[0], "--to", times[-1]))
    assert [row for row in part if row["value"]] == [row for row in rows if row["elapsed_s"] in times]


def test_an_excerpt_is_a_capture_that_stands_alone(capture):
    output_of("export", capture, "-o", "part.loadline", "--from", "300ms")
    assert export("part.loadline") == export(capture, "--from", "300ms")


def test_metric_globs_choose_series_and_events(capture):
    rows = parse_csv(export(capture, "--metric", "*.cpu", "--metric", "event.exit"))
    assert rows == [row for row in parse_csv(export(capture)) if row["metric"].endswith((".cpu", "event.exit"))]
    assert select(rows, "event.exit")


def test_an_export_of_nothing_says_so(capture):
    assert "no readings" in run_cli("export", capture, "-o", "-", "--metric", "typo").stderr


@pytest.mark.parametrize("options, dialect", [([], {}), (["--semicolons"], {"sep": ";", "decimal": ","})])
def test_pandas_reads_long_and_wide_files_with_the_right_types(capture, options, dialect):
    import pandas as pd  # It takes a second, which the other tests need not pay.

    output_of("export", capture, "-o", "long.csv", *options)
    output_of("export", capture, "-o", "wide.csv", "--wide", *options)
    long, wide = (pd.read_csv(name, parse_dates=["time"], **dialect) for name in ("long.csv", "wide.csv"))
    for table, numbers in ((long, ["elapsed_s", "pid", "tid", "started_s", "value"]), (wide, wide.columns[1:])):
        assert str(table.time.dt.tz) == "UTC"
        assert all(pd.api.types.is_numeric_dtype(table[name]) for name in numbers)
    memory = long[(long.process == "'=1+1") & (long.metric == "process.memory.rss")].dropna(subset="value")
    memory = memory[memory.pid == memory.pid.iloc[0]]  # The shell's child has that name too, until it runs sleep.
    column = wide[f'process.memory.rss pid={int(memory.pid.iloc[0])} process="=1+1" [B]']
    assert list(column.dropna()) == list(memory.value)
    assert list(wide.time[column.notna()]) == list(memory.time)


def test_a_trace_has_a_counter_event_for_each_value_and_each_end(capture):
    events = json.loads(export(capture, "--format", "trace"))
    rows = parse_csv(export(capture))
    pid = int(select(rows, "process.cpu", process="'=1+1")[0]["pid"])
    counters = [event for event in events if event["ph"] == "C"]
    read = [row for row in rows if row["value"]]
    exited = {row["pid"] for row in select(rows, "event.exit", tid="")}
    ended = {(row["metric"], row["pid"], row["tid"], row["part"]) for row in read if row["pid"] in exited}
    assert len(counters) == len(read) + len(ended)
    assert [event["args"]["%"] for event in counters
            if (event["name"], event["pid"]) == ("process.cpu", pid)] == values(rows, "process.cpu", pid=pid) + [0]
    assert {"ph": "M", "pid": pid, "tid": pid, "name": "process_name", "args": {"name": "=1+1"}} in events


def test_a_killed_recorder_leaves_a_bare_array_of_events(spawn):
    recorder = spawn(cli("record", "-o", "run.json", "--interval", "50ms", "--pid", os.getpid()))
    wait_for_text("run.json", '"process.threads"')
    recorder.kill()
    recorder.wait(TIMEOUT)
    text = Path("run.json").read_text()
    assert "".join(text.split()).startswith('[{"')  # How Perfetto tells the format.
    events = json.loads(text[:text.rindex(",\n")] + "]")
    assert {"Recording started", "process.cpu"} <= {event["name"] for event in events}


def test_report_agrees_with_the_rows(capture):
    report = json.loads(output_of("report", capture, "--json", "--from", "0.2"))
    rows = parse_csv(export(capture, "--from", "0.2"))
    assert report["duration_s"] == pytest.approx(float(rows[-1]["elapsed_s"]) - 0.2, abs=0.1)
    assert (report["version"], report["phases"], report["findings"]) == (1, [], [])
    assert {"id": "io-bound", "reason": "it needs 5 s of data", "host": os.uname().nodename} in report["unchecked"]
    assert sum(series["count"] for series in report["series"]) == sum(1 for row in rows if row["value"]) > 0
    for series in report["series"]:
        found = values(rows, series["metric"], **{key: series[key] or "" for key in ("device", "pid", "tid", "part")})
        assert (series["min"], series["max"]) == (min(found, default=None), max(found, default=None))
    assert "=1+1 (PID " in output_of("report", capture)


def test_report_weights_only_the_part_of_a_span_that_is_in_range():
    Path("slow.csv").write_text("elapsed_s,metric,value,note\n1,cpu.steal,0,\n1,cpu.frequency,1,\n"
                                "31,cpu.steal,10,\n31,cpu.frequency,,failed: gone\n32,cpu.steal,90,\n")
    frequency, steal = json.loads(run_cli("report", "slow.csv", "--json", "--from", "30").stdout)["series"]
    assert steal["mean"] == pytest.approx(50)
    assert frequency["gaps"][0]["duration_s"] == pytest.approx(2)


def test_report_keeps_its_columns_beside_a_long_name():
    group = "/slurm/uid_1000/job_123456/step_batch"
    Path("job.csv").write_text(f"elapsed_s,part,metric,value\n1,{group},cgroup.cpu.quota,50\n1,,cpu.steal,2\n")
    heading, _, name, quota, steal = run_cli("report", "job.csv").stdout.split("\n\n")[-1].splitlines()
    assert name.split() == ["cgroup.cpu.quota", group]
    assert quota.endswith("50 %") and len(heading) == len(quota) == len(steal)


def test_damage_is_reported_and_the_rest_is_read(capture):
    Path("cut.loadline").write_bytes(capture.read_bytes()[:-5])
    for command in (["export", "-o", "-"], ["report"]):
        result = run_cli(*command, "cut.loadline")
        assert result.returncode == 0 and "process.cpu" in result.stdout
        assert "cut.loadline: skipped" in result.stderr


@pytest.mark.parametrize("arguments, status, message", [
    (["-o", "new.csv"], 2, "needs a file to read"),
    (["in.loadline"], 2, "needs a file to write"),
    (["in.loadline", "old.csv", "-o", "new.csv"], 1, "old.csv is not"),
    (["in.loadline", "-o", "new.json", "--wide"], 2, "CSV only"),
    (["in.loadline", "-o", "new.csv", "--from", "2", "--to", "1"], 2, "later than"),
    (["in.loadline", "-o", "old.csv"], 1, "already exists"),
    (["in.loadline", "-o", "link.loadline", "--force"], 1, "overwrite the input"),
    (["missing.loadline", "-o", "old.csv", "--force"], 1, "missing.loadline"),
    (["-", "-o", "new.csv", "--wide"], 1, "twice"),
])
def test_a_refusal_changes_no_file(capture, arguments, status, message):
    shutil.copy(capture, "in.loadline")
    os.symlink("in.loadline", "link.loadline")
    Path("old.csv").write_text("precious")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run_cli("export", *arguments, stdin=subprocess.PIPE)
    assert result.returncode == status and message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_interrupted_export_leaves_no_file(capture, spawn):
    process = spawn(cli("export", "-", "-o", "new.csv", "--verbose"))
    wait_until(os.listdir)
    assert not Path("new.csv").exists()
    process.send_signal(signal.SIGTERM)
    # ThreadSanitizer holds a signal back until the read that it interrupted has returned.
    os.write(process.stdin.fileno(), capture.read_bytes()[:1])
    assert any("got SIGTERM" in line for line in process.stderr)
    process.stdin.buffer.write(capture.read_bytes()[1:])
    process.stdin.close()
    assert process.wait(TIMEOUT) == 1
    assert os.listdir() == []


NEWER_CSV = """\
time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note
2031-05-06T07:08:10.000Z,1.000,node7,,,,,,,,cpu.utilization,40,%,
2031-05-06T07:08:10.000Z,1.000,node7,,,,,,,core,rail.voltage,1.25,V,
2031-05-06T07:08:10.000Z,1.000,node7,,,,,,,,zram.used,21474836480000,B,
2031-05-06T07:08:11.000Z,2.000,node7,,,,,,,,cpu.utilization,60,%,
2031-05-06T07:08:11.000Z,2.000,node7,,,,,,,core,rail.voltage,-0.75,V,
2031-05-06T07:08:11.000Z,2.000,node7,,,,,,,,zram.used,,B,denied: it is root's
"""


@pytest.mark.parametrize("newer", ["newer.csv", "newer.loadline", "wide.csv"])
def test_metrics_and_units_of_a_newer_loadline_are_reported_and_exported(newer):
    Path("newer.csv").write_text(NEWER_CSV)
    output_of("export", "newer.csv", "-o", "newer.loadline")
    output_of("export", "newer.csv", "-o", "wide.csv", "--wide")

    rows = parse_csv(export(newer))
    assert values(rows, "rail.voltage", part="core", unit="V") == [1.25, -0.75]
    assert select(rows, "zram.used", unit="B")[0]["value"] == "21474836480000"
    if newer != "wide.csv":  # Which has no place for a gap's reason.
        assert rows == parse_csv(NEWER_CSV)
    assert {row["metric"] for row in parse_csv(export(newer, "--metric", "rail.*"))} == {"rail.voltage"}
    trace = json.loads(export(newer, "--format", "trace"))
    assert {"V": 1.25} in [event.get("args") for event in trace]

    text = output_of("report", newer)
    assert "rail.voltage core" in text and "1.25 V" in text and "19.5 TiB" in text
    [voltage] = [each for each in json.loads(output_of("report", newer, "--json"))["series"]
                 if each["metric"] == "rail.voltage"]
    assert (voltage["unit"], voltage["min"], voltage["max"]) == ("V", -0.75, 1.25)
    assert "rail.voltage" in output_of("compare", newer, newer, "--json")


def newer_csv(name, delays, first_second=1, unit="s"):
    """At 100 ms, so that the values share a block of a capture."""
    start = datetime(2031, 5, 6, tzinfo=timezone.utc)
    times = [first_second + tick / 10 for tick in range(len(delays))]
    rows = [f"{start + timedelta(seconds=time)},{time:.3f},node7,,,,,,,,gpu.delay,{delay},{unit},\n"
            for time, delay in zip(times, delays, strict=True)]
    Path(name).write_text(NEWER_CSV.splitlines(keepends=True)[0] + "".join(rows))


def delays_in(name):
    return [row["value"] for row in select(parse_csv(export(name)), "gpu.delay")]


@pytest.mark.parametrize("delays", [["0", "0.0002", "-7", "0.12345678"], ["0", "20000000000000000", "1"],
                                    ["0.5", "312000000000000"], ["2500000000000000000"],
                                    ["1", "0.000000000000000001"], ["0.001", "123456789012.345", "0.7"],
                                    ["1", "30000000000000000", "0.0004", "9500", "0.00123456789012345"],
                                    ["2", "0.0000001", "30000000000000000"] * 1000])
@pytest.mark.parametrize("copy", [["long.csv"], ["wide.csv", "--wide"], ["copy.loadline"]], ids=lambda copy: copy[0])
def test_an_unknown_metric_keeps_every_value_whichever_comes_first(delays, copy):
    newer_csv("newer.csv", delays)
    result = run_cli("export", "newer.csv", "-o", *copy)
    assert result.returncode == 0 and "line" not in result.stderr
    assert delays_in(copy[0]) == delays
    [figures] = json.loads(output_of("report", copy[0], "--json"))["series"]
    numbers = [float(delay) for delay in delays]
    assert (figures["min"], figures["max"]) == (min(numbers), max(numbers))


@pytest.mark.parametrize("value, kept, note, warning", [
    ("hello", "", "failed", "'hello' is not a number"), ("1e30", "", "failed", "'1e30' is out of range"),
    ("5 mV", "", "failed", "is V, not 'mV'"), ("0.75-", "", "failed", "is V, not '-'"),
    ("0.30000000000000004", "0.3", "", ""), ("\u22120.75 V", "-0.75", "", ""), ("1e-20", "0", "approximate", ""),
    ("-2.1E+10", "-21000000000", "approximate", "has been rounded")])
def test_an_odd_value_of_an_unknown_metric_costs_only_itself(value, kept, note, warning):
    Path("newer.csv").write_text(NEWER_CSV.replace("-0.75", value), encoding="utf-8")
    result = run_cli("export", "newer.csv", "-o", "-")
    assert result.returncode == 0 and (warning in result.stderr if warning else "line" not in result.stderr)
    first, second = select(parse_csv(result.stdout), "rail.voltage")
    assert (first["value"], second["value"], second["note"].partition(":")[0]) == ("1.25", kept, note)


@pytest.mark.parametrize("both", ["both.csv", "both.loadline"])
def test_files_with_few_and_with_many_decimals_of_an_unknown_metric_combine_whole(both):
    newer_csv("coarse.csv", ["4", "5"])
    newer_csv("fine.csv", ["-0.000125", "0.25"], first_second=3)
    output_of("export", "coarse.csv", "-o", "coarse.loadline")
    output_of("export", "coarse.loadline", "fine.csv", "-o", both)
    assert delays_in(both) == ["4", "5", "-0.000125", "0.25"]
    assert "only in" not in output_of("compare", "coarse.loadline", "fine.csv")


def test_a_capture_refuses_two_units_of_an_unknown_metric():
    newer_csv("seconds.csv", ["1.5", "1.5"])
    newer_csv("ticks.csv", ["1500", "1500"], first_second=3, unit="ticks")
    result = run_cli("export", "seconds.csv", "ticks.csv", "-o", "both.loadline")
    assert result.returncode == 1 and "gpu.delay is in s in one file and in ticks in another" in result.stderr
    assert not Path("both.loadline").exists()


@pytest.mark.parametrize("restart", [[], ["event.start,,,"]], ids=["no start", "start"])
@pytest.mark.parametrize("tid", ["", "78"])
def test_readings_long_after_an_exit_are_exported(restart, tid):
    def row(second, cells, thread=""):
        return f"2031-05-06T07:{second // 60:02}:{second % 60:02}.000Z,{second}.000,node7,,77,job,{thread},,,,{cells}\n"

    metric = "thread.cpu" if tid else "process.cpu"
    rows = [row(1, f"{metric},1,%,", tid), row(2, "event.exit,,,"), *(row(3, each) for each in restart)]
    rows += [row(second, f"{metric},2,%,", tid) for second in range(4, 200)]
    Path("reused.csv").write_text(NEWER_CSV.splitlines(keepends=True)[0] + "".join(rows))
    exported = select(parse_csv(export("reused.csv")), metric)
    assert len(exported) == 197 and {each["process"] for each in exported} == {"job"}


def test_a_wide_csv_with_no_metric_is_refused():
    Path("wide.csv").write_text("time,elapsed_s,size [MiB]\n2031-05-06T07:08:10.000Z,1.000,5\n")
    result = run_cli("report", "wide.csv")
    assert result.returncode == 1 and "no column names a metric" in result.stderr


def test_an_unknown_metric_with_no_unit_is_skipped_and_named():
    Path("newer.csv").write_text(NEWER_CSV.replace(",V,", ",,"))
    result = run_cli("export", "newer.csv", "-o", "-")
    assert result.returncode == 0 and "skipped the unknown metric 'rail.voltage'" in result.stderr
    assert not select(parse_csv(result.stdout), "rail.voltage")
