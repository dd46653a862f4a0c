"""CSV logs as shell loops, killed writers and spreadsheets leave them. All the text here is synthetic."""

import re

import pytest

from harness import parse_csv, select, values
from test_import import LONG, MIB, export, imported

LOADS = [15, 25, 35, 45]
UNIX = 1_790_000_000  # 2026-09-21T14:13:20Z
TIMES = [f"2026-09-21T14:13:{20 + 5 * poll}.000Z" for poll in range(4)]


def loop(poll_text):
    """What a loop prints in four polls, 5 s apart."""
    return "".join(poll_text.format(unix=UNIX + 5 * poll, clock=f"14:13:{20 + 5 * poll}", load=load)
                   for poll, load in enumerate(LOADS))


def loads(result, device="gpu0"):
    assert result.returncode == 0, result.stderr
    rows = select(parse_csv(result.stdout), "gpu.utilization", device=device)
    return [(row["time"], float(row["value"])) for row in rows]


def warnings(result):
    return [line for line in result.stderr.splitlines() if "in.txt" in line and "taken as UTC" not in line]


SMI_ROW = "2026/09/21 {clock}.000, 0, {load}\n"
FIELDS = "timestamp,index,utilization.gpu"
QUIET = {
    "Unix seconds": (loop("{unix},0, {load}\n"), FIELDS),
    "Unix seconds last": (loop("0, {load},{unix}\n"), "index,utilization.gpu,timestamp"),
    "Unix seconds under a header": (FIELDS + "\n" + loop("{unix},0, {load}\n"), None),
    "own header": ("at;gpu;load\n" + loop("{unix}.000;0;{load}\n"), FIELDS),
    "own header in the loop": (loop("at,gpu,load\n{unix},0,{load}\n"), FIELDS),
    "partly own header": (loop("time,gpu,load,memory.used\n{unix},0,{load},7\n"), FIELDS + ",memory.used"),
    "own time column": ("time, utilization.gpu [%], memory.used [MiB]\n" + loop("{unix}, {load} %, 7 MiB\n"), None),
    "date and time apart": (loop("Date,Time,utilization.gpu\n2026-09-21,{clock},{load}\n"), None),
    "date and time apart, no header": (loop("21.09.2026;{clock};{load}\n"), "date,time,utilization.gpu"),
    "field list of another file": ("timestamp,utilization.gpu,index\n" + loop("{unix},{load},0\n"), FIELDS),
    "dates and rules": (loop("2026-09-21 {clock}\n" + SMI_ROW + "----\n"), FIELDS),
    "dates and headers": (loop("=====\nMon Sep 21 {clock} CEST 2026\n" + FIELDS + "\n" + SMI_ROW), None),
    "only date lines": (loop("Mon Sep 21 {clock} UTC 2026\nindex, utilization.gpu [%]\n0, {load} %\n"), None),
    "only date lines, no header": (loop("Mon, 21 Sep 2026 {clock} +0000\n0, {load}\n"), "index,utilization.gpu"),
    "only date lines, one column": (loop("{unix}\n{load}\n"), "utilization.gpu"),
    "Unix microseconds": (loop("{unix}000000,0, {load}\n"), FIELDS),
    "Unix nanoseconds": (loop("{unix}000000000,0, {load}\n"), FIELDS),
    "date and a colon": (loop("Mon Sep 21 {clock} UTC 2026: 0, {load}\n"), "timestamp,index,utilization.gpu"),
    "its command": (f"$ nvidia-smi --query-gpu={FIELDS},memory.used --format=csv\n{FIELDS}\n" + loop(SMI_ROW), None),
    "set -x": (loop(f"+ nvidia-smi --query-gpu=index,{FIELDS},fan.speed --format=csv,noheader\n" + SMI_ROW), FIELDS),
    "date and clock lines": (loop("Mon 09/21/2026 \r\n{clock}\r\nutilization.gpu [%]\r\n{load} %\r\n"), None),
    "only date lines, with ornaments": (loop("=== Time: 2026-09-21 {clock} ===\n{load} %\n"), "utilization.gpu"),
}


@pytest.mark.parametrize("name", QUIET)
def test_a_loop_gives_its_readings_without_a_warning(name):
    content, fields = QUIET[name]
    result = export(content, *(["--columns", fields] if fields else []))
    assert loads(result) == list(zip(TIMES, LOADS))
    assert warnings(result) == []


def test_whole_unix_seconds_draw_no_warning_at_all():
    assert "in.txt" not in export(loop("{unix},0, {load}\n"), "--columns", FIELDS).stderr


@pytest.mark.parametrize("header, row", [("at,gpu,load", "{unix},0,{load}"),
                                         ("day,at,load", "21-09-2026,{clock},{load}")])
def test_an_own_header_asks_for_the_columns(header, row):
    result = export(header + "\n" + loop(row + "\n"))
    assert result.returncode == 1 and "--columns" in result.stderr


@pytest.mark.parametrize("times, last", [
    (["23:59:50", "23:59:55", "00:00:00", "00:00:05"], "1970-01-02T00:00:05.000Z"),
    (["0", "5", "10", "15"], "1970-01-01T00:00:15.000Z"),
    (["0.25", "5.5", "30000.5", "30005.75"], "1970-01-01T08:20:05.750Z"),
])
def test_a_time_may_be_of_the_day_or_since_the_start(times, last):
    result = export("time,load\n" + "".join(f"{time},{load}\n" for time, load in zip(times, LOADS)),
                    "--columns", "timestamp,utilization.gpu")
    assert [load for _, load in loads(result)] == LOADS and loads(result)[-1][0] == last
    assert "1 January 1970" in result.stderr


def test_the_rows_under_a_date_line_are_gpus():
    result = export(loop("2026-09-21 {clock}\nutilization.gpu [%]\n{load} %\n99 %\n"))
    assert loads(result) == list(zip(TIMES, LOADS))
    assert loads(result, "gpu1") == [(time, 99) for time in TIMES]


@pytest.mark.parametrize("poll, fields", [("{unix},{load} %\n99 %\n", "timestamp,utilization.gpu"),
                                          ("{unix},0, {load}\n1, 99\n", FIELDS),
                                          ("2026-09-21,{clock},0, {load}\n1, 99\n", "date,time,index,utilization.gpu")])
def test_the_time_of_a_polls_first_row_is_carried_down(poll, fields):
    result = export(loop(poll), "--columns", fields)
    assert loads(result) == list(zip(TIMES, LOADS))
    assert loads(result, "gpu1") == [(time, 99) for time in TIMES]


@pytest.mark.parametrize("header, mark", [("hostname, {0}\n", ","), ("a1: {0}\na2: {0}\n", ":")])
def test_the_hosts_of_a_query_are_kept_apart(header, mark):
    rows = loop("a1; {unix}, {load}\na2; {unix}, 99\n".replace(";", mark))
    result = export(header.format("timestamp, utilization.gpu [%]") + rows)
    assert [values(parse_csv(result.stdout), "gpu.utilization", host=host) for host in ("a1", "a2")] == [
        LOADS, [99] * 4]
    assert warnings(result) == []


@pytest.mark.parametrize("first", ["load", "utilization.gpu"])
@pytest.mark.parametrize("heading, size", [("mem (GiB)", 12 << 30), ("mem_gib", 12 << 30), ("mem [MB]", 12 * MIB),
                                           ("mem (GB)", None), ("used bytes", None)])
def test_the_unit_in_an_own_header_is_used_or_named(first, heading, size):
    result = export(f"at,{first},{heading}\n" + loop("{unix},{load},12\n"),
                    "--columns", "timestamp,utilization.gpu,memory.used")
    if size:
        assert values(parse_csv(result.stdout), "gpu.memory.used") == [size] * 4
    else:
        assert result.returncode == 1 and re.search(r"\[(GB|bytes)\]' does not fit", result.stderr)


@pytest.mark.parametrize("line", ["123 INFO step", "123 - root - INFO - step 3, loss 0.5, lr 0.1"])
def test_a_line_of_pythons_logging_is_skipped(line):
    result = export(FIELDS + "\n" + loop(SMI_ROW + "2026-09-21 {clock}," + line + "\n"))
    assert loads(result) == list(zip(TIMES, LOADS))
    assert "line 3: skipped a row" in result.stderr


def test_the_date_of_a_job_is_not_the_time_of_its_rows():
    result = export("2026-09-21 14:13:20\nutilization.gpu [%]\n" + loop("{load} %\n"))
    assert result.returncode == 1 and "does not say when" in result.stderr


@pytest.mark.parametrize("dates, expected", [
    (["02/03/2026", "03/03/2026"], ["2026-03-02", "2026-03-03"]),
    (["02/03/2026", "02/04/2026"], ["2026-02-03", "2026-02-04"]),
    (["2-3-26", "2-4-26"], ["2026-02-03", "2026-02-04"]),
])
def test_a_midnight_settles_day_against_month(dates, expected):
    result = export(f"timestamp,utilization.gpu\n{dates[0]} 23:59:30,1\n{dates[1]} 00:00:30,2\n")
    assert loads(result) == [(f"{expected[0]}T23:59:30.000Z", 1), (f"{expected[1]}T00:00:30.000Z", 2)]


def test_a_day_apart_could_be_a_month_apart():
    result = export("timestamp,utilization.gpu\n01/03/2026 09:00:00,1\n02/03/2026 09:00:00,2\n")
    assert result.returncode == 1 and "is ambiguous" in result.stderr


def test_a_day_past_the_twelfth_outweighs_a_midnight():
    result = export("timestamp,utilization.gpu\n02/03/2026 23:59:30,1\n02/04/2026 00:00:30,2\n13/04/2026 10:00:00,3\n")
    assert [time[:10] for time, _ in loads(result)] == ["2026-03-02", "2026-04-02", "2026-04-13"]


def ending_in(field, cells):
    rows = [f"{UNIX + poll}, 1, {cell}" for poll, cell in enumerate(cells)]
    return export(f"timestamp, utilization.memory, {field}\n" + "\n".join(rows))


@pytest.mark.parametrize("field, cells", [
    ("memory.used", ["9 MiB", "8 MiB", "71234 MiB"]),
    ("memory.used", ["51234", "61234", "71234"]),
    ("power.draw", ["99.50", "80.00", "312.25"]),
    ("power.draw", ["99.50 W", "80.00 W", "312.25 W"]),
    ("utilization.gpu", ["100", "100", "100"]),
    ("name", ["Some GPU", "Some GPU", "Some GPU"]),
])
def test_a_last_row_is_dropped_wherever_its_last_cell_is_cut(field, cells):
    for size in range(len(cells[-1]) + 1):
        result = ending_in(field, [*cells[:-1], cells[-1][:size]])
        whole = size == len(cells[-1])
        assert len(values(parse_csv(result.stdout), "gpu.memory.activity")) == (3 if whole else 2), size
        assert ("line 4: skipped the last row" in result.stderr) != whole


@pytest.mark.parametrize("field, cells", [
    ("memory.used", ["51234", "15", "51234", "15"]),
    ("memory.used", ["51234", "0"]),
    ("memory.used", ["51234", '"512"']),
    ("memory.used", ["51234 MiB", "[N/A]"]),
    ("power.draw", ["312.25", "9.50"]),
    ("utilization.gpu", ["100", "60"]),
])
def test_a_short_last_cell_is_kept_where_the_file_shows_that_it_is_whole(field, cells):
    result = ending_in(field, cells)
    assert len(values(parse_csv(result.stdout), "gpu.memory.activity")) == len(cells)
    assert warnings(result) == []


def test_a_last_number_that_may_have_lost_digits_is_kept_with_a_warning():
    result = ending_in("memory.used", ["1", "1", "40"])
    assert values(parse_csv(result.stdout), "gpu.memory.used") == [MIB, MIB, 40 * MIB]
    assert "line 4: kept the last row" in result.stderr


def test_a_long_csv_needs_no_last_line_break():
    result = export(LONG.rstrip())
    assert result.stdout == LONG and warnings(result) == []


def test_a_wide_csv_loses_a_row_that_is_cut_in_its_last_number():
    wide = "elapsed_s,gpu.memory.used device=a [B]\n1,1048576\n2,2097152"
    assert values(parse_csv(imported(wide)), "gpu.memory.used") == [MIB, 2 * MIB]
    assert values(parse_csv(imported(wide[:-1])), "gpu.memory.used") == [MIB]


@pytest.mark.parametrize("labels", [["Total"], ["Summe", "Average of 4 rows"], [""]])
@pytest.mark.parametrize("layout", ["long", "wide", "nvidia-smi", "time last"])
def test_totals_are_dropped(layout, labels):
    content = {
        "long": lambda: LONG,
        "wide": lambda: imported(LONG, "--wide"),
        "nvidia-smi": lambda: FIELDS + "\n" + loop(SMI_ROW),
        "time last": lambda: "index,utilization.gpu,timestamp\n" + loop("0,{load},{unix}\n"),
    }[layout]()
    commas = content.splitlines()[0].count(",")
    totals = "".join(f"{label},120{',' * (commas - 1)}\n" for label in labels)
    result = export(content + totals)
    assert result.stdout == imported(content)
    assert re.search(f"line {len(content.splitlines()) + 1}: skipped (the|a) row", result.stderr)


def test_a_reading_without_its_time_is_no_total():
    result = export(FIELDS + "\n" + loop("{unix},0,{load}\n,1,{load}\n"))
    assert result.returncode == 1 and "line 3: the row has no timestamp" in result.stderr


def test_a_row_of_units_is_skipped():
    result = export(FIELDS + "\ns,,%\n" + loop("{unix},0,{load}\n"))
    assert loads(result) == list(zip(TIMES, LOADS))
    assert "line 2: skipped a row" in result.stderr
