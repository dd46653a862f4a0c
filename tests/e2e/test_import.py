"""Importing text. The files written here are synthetic; real nvidia-smi logs come from LOADLINE_SAMPLES_DIR."""

import csv
import io
import os
import re
from pathlib import Path

import pytest

from harness import parse_csv, python, record, run_cli, select, values

MIB = 1024 * 1024
LONG = """\
time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note
2026-03-21T14:15:00.100Z,0.100,node7,,4121,'=1+1,4130,"a,""b"" é",881.40,,event.start,,,
2026-03-21T14:15:00.250Z,0.250,node7,GPU-5f3c,,,,,,,gpu.utilization,93,%,
2026-03-21T14:15:00.250Z,0.250,node7,GPU-5f3c,4121,'=1+1,,,880.12,,process.gpu.memory,21474836480,B,
2026-03-21T14:15:00.250Z,0.250,node7,,4121,'=1+1,4130,"a,""b"" é",881.40,,thread.cpu,31.52,%,approximate
2026-03-21T14:15:00.250Z,0.250,node7,all,,,,,,,dram.total,,B/s,denied: perf_event_paranoid is 3
2026-03-21T14:15:00.310Z,0.310,node7,,4121,'=1+1,,,880.12,,event.marker,,,epoch 2
2026-03-21T14:15:00.500Z,0.500,node7,GPU-5f3c,,,,,,,gpu.utilization,7.5,%,
2026-03-21T14:15:00.500Z,0.500,node7,,4121,renamed,4130,loader,881.40,,thread.cpu,0,%,
2026-03-21T14:15:00.500Z,0.500,node7,,4121,renamed,,,880.12,,event.exit,,,
2026-03-21T14:15:01.750Z,1.750,node7,all,,,,,,,dram.total,142000000000,B/s,
"""
SMI = "timestamp, utilization.gpu [%], memory.used [MiB]\n"


def export(content, *options):
    Path("in.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run_cli("export", "in.txt", "-o", "-", *options)


def imported(content, *options):
    result = export(content, *options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def resaved(text, change=lambda row: row, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(change, csv.reader(io.StringIO(text))))
    return out.getvalue()


def decimal_commas(row):
    return [re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row]


def with_times(spelling):
    return re.sub(r"2026-03-21T14:15:(\d\d)\.(\d+)Z", spelling, LONG)


SAVED = {
    "as written": LONG,
    "German": resaved(LONG, decimal_commas, delimiter=";").replace("21474836480", "21.474.836.480"),
    "quoted decimal commas": resaved(LONG, decimal_commas, quoting=csv.QUOTE_ALL),
    "Unicode text": resaved(LONG, delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": LONG.encode("utf-16-be"),
    "byte order mark": resaved(LONG, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "Windows-1252": LONG.encode("cp1252"),
    "carriage returns": LONG.replace("\n", "\r"),
    "column order": resaved(LONG, lambda row: row[::-1]),
    "title and empty rows": "Run 7, again\n\n" + LONG.replace("\n", "\n,,,\n").replace("time,ela", "TIME,Ela"),
    "ids from pandas": LONG.replace(",4121,", ",4121.0,"),
    "headings as words": LONG.replace("elapsed_s", "Elapsed S"),
    "offset": with_times(r"2026-03-21 16:15:\1.\g<2>000+02:00"),
    "American time": with_times(r"3/21/2026 2:15:\1.\2 PM"),
    "British time": with_times(r"21/03/26 14:15:\1.\2"),
    "month name": with_times(r"21-Mar-2026 14:15:\1.\2"),
    "Unix time": with_times(r"17741025\1.\2"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_resaved_csv_gives_the_original(name):
    assert imported(SAVED[name]) == LONG


def test_text_can_come_from_a_pipe():
    assert run_cli("export", "/dev/stdin", "-o", "-", stdin=None, input=LONG).stdout == LONG


def test_a_real_recording_comes_back_byte_for_byte_and_through_a_capture():
    job = "import threading, time\nfor _ in range(4): t = threading.Timer(0.08, int); t.start(); t.join()"
    assert select(record("--interval", "20ms", "--", *python(job)), "thread.cpu")
    original = Path("recorded.csv").read_text()
    assert imported(original) == original
    assert run_cli("export", "recorded.csv", "-o", "run.loadline").returncode == 0
    assert run_cli("export", "run.loadline", "-o", "-").stdout == original


@pytest.mark.parametrize("dialect", [[], ["--semicolons"]])
def test_a_wide_csv_keeps_its_series_and_values(dialect):
    wide = imported(LONG.replace(",loader,", ',"a\\ ""b""\t[c]",'), "--wide", *dialect)
    with_values = [line for line in wide.splitlines() if not re.search("[,;]{4}$", line)]
    assert imported(wide, "--wide", *dialect).splitlines() == with_values
    rows = parse_csv(imported(wide))
    assert values(rows, "thread.cpu", pid=4121, tid=4130, thread='a\\ "b"\t[c]') == [31.52, 0]
    assert values(rows, "process.gpu.memory", device="GPU-5f3c") == [21474836480]


def test_a_rounded_number_is_marked():
    result = export(LONG.replace("21474836480", "2.1E+10"))
    assert ",21000000000,B,approximate\n" in result.stdout
    assert "line 4: '2.1E+10' has been rounded" in result.stderr


def test_elapsed_seconds_outlive_cut_times():
    result = export(with_times("3/21/2026 14:15"))
    assert [row["elapsed_s"] for row in parse_csv(result.stdout)] == [row["elapsed_s"] for row in parse_csv(LONG)]
    assert "lost its last digits" in result.stderr


def polls(*seconds):
    return SMI + "".join(f"2026/03/21 14:15:{at:06.3f}, {row} %, 5 MiB\n" for row, at in enumerate(seconds))


REFUSED = {
    "empty": (b"", "is empty"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(99), "is not a Loadline capture"),
    "workbook": (b"PK\x03\x04", "save the sheet as CSV"),
    "other table": ("a,b\n1,2\n", "is not a Loadline capture"),
    "only a header": (SMI, "no readings"),
    "day or month": (with_times(r"01/03/2026 14:15:\1.\2"), "line 2: '01/03/2026 14:15:00.100' is ambiguous"),
    "thousands": ("timestamp;power.draw\n2026/03/21 14:15:00.000;1.234\n", "line 2: '1.234' is ambiguous"),
    "two marks": (LONG.replace(",7.5,", ',"7,5",'), "line 8: '7,5' does not fit"),
    "word": (LONG.replace(",93,", ",high,"), "line 3: 'high' is not a number"),
    "lost mark": (LONG.replace("31.52", "3152"), "line 5: '3152' is out of range"),
    "unit": (LONG.replace("480,B", "480,MiB"), "line 4: the unit of process.gpu.memory is B"),
    "order": (LONG + LONG, "line 13: the row is earlier"),
    "two recordings": (LONG.replace("14:15:01", "18:15:01"), "line 11: the time"),
    "open quote": (LONG.replace("epoch", '"epoch'), "line 7: a quotation mark is never closed"),
    "no header": (polls(0, 1)[len(SMI):], "--columns"),
    "no timestamp": ("index, utilization.gpu [%]\n0, 5 %\n", "line 1: this nvidia-smi log does not say when"),
    "changed query": (polls(0) + "timestamp, memory.used, utilization.gpu\n", "line 3: this header has"),
    "minutes only": (SMI + "23:30.0, 1 %, 5 MiB\n", "line 2: '23:30.0' is not a date and time"),
    "uneven bursts": (polls(0, 0.001, 1, 1.001, 1.002, 2, 3, 3.001), "nothing says which GPU"),
    "times cut to seconds": (polls(0, 0, 1, 1, 2, 2).replace(".000", ""), "nothing says which GPU"),
    "wrong year": (polls(0) + "2062/03/21 14:15:01.000, 3 %, 5 MiB\n", "line 3: the row is more than the limit"),
    "word for a named GPU": (f"timestamp, uuid, power.draw\n2026/03/21 14:15:01.000, GPU-{'5' * 36}, high\n", "'high'"),
    "short row": (polls(0) + "2026/03/21 14:15:01.000, 3 %\n", "line 3: the row has 2 cells"),
    "long row": (SMI + "1" * (17 * MIB), "line 2: the row is longer than the limit"),
    "many cells": (SMI + "1," * 200_001, "line 2: the row has more than the limit"),
}


def test_a_device_event_keeps_its_device_and_text():
    content = LONG + "2026-03-21T14:15:02.000Z,2.000,node7,GPU-5f3c,,,,,,,event.device,,,Xid 79\n"
    assert export(content).stdout == content


@pytest.mark.parametrize("name", REFUSED)
def test_bad_or_ambiguous_text_is_refused_before_any_output(name):
    content, message = REFUSED[name]
    result = export(content)
    assert (result.returncode, result.stdout) == (1, "")
    assert "in.txt" in result.stderr and message in result.stderr


def test_a_folder_is_refused():
    result = run_cli("export", ".", "-o", "-")
    assert result.returncode == 1 and "directory" in result.stderr


def test_bursts_of_rows_a_second_apart_are_one_gpu():
    result = export(polls(0, 1, 20, 21, 40, 41))
    assert values(parse_csv(result.stdout), "gpu.utilization", device="gpu0") == list(range(6))
    assert "read as one GPU's" in result.stderr


@pytest.mark.parametrize("times", [(0, 0.002, 1, 1.001, 2, 2.004), (0, 0.4, 5.4, 5.8, 10.8, 11.7)])
def test_even_bursts_are_gpus(times):
    result = export(polls(*times))
    rows = parse_csv(result.stdout)
    assert [values(rows, "gpu.utilization", device=gpu) for gpu in ("gpu0", "gpu1")] == [[0, 2, 4], [1, 3, 5]]
    assert "2 GPUs" in result.stderr and "UTC" in result.stderr


def test_a_report_names_a_nameless_gpu_once(tmp_path):
    log = tmp_path / "power.csv"
    log.write_text("timestamp, power.draw [W]\n2026/03/01 10:15:00.000, 20 W\n2026/03/01 10:15:01.000, 22 W\n")
    assert "Device gpu0" in run_cli("report", str(log)).stdout.splitlines()


def test_a_fast_log_with_a_break_is_one_gpu():
    rows = parse_csv(imported(polls(0, 0.05, 0.1, 0.15, 30, 30.05, 30.1)))
    assert values(rows, "gpu.utilization", device="gpu0") == list(range(7))


def test_columns_in_the_wrong_order_are_noticed():
    result = export(polls(0, 1)[len(SMI):], "--columns", "timestamp,memory.used,utilization.gpu")
    assert result.returncode == 1 and "does not fit the field" in result.stderr


def test_messages_and_a_cut_row_cost_only_themselves():
    result = export(polls(0) + "No devices were found\n" + polls(1, 2)[:-3])
    assert values(parse_csv(result.stdout), "gpu.memory.used") == [5 * MIB] * 2
    assert "line 3: skipped 'No devices" in result.stderr and "line 6: skipped the last row" in result.stderr


def test_a_column_of_remarks_is_left_out_though_the_header_repeats():
    result = export(polls(0).replace("\n", ", remark\n") + polls(1).replace("\n", ", fine\n"))
    assert values(parse_csv(result.stdout), "gpu.memory.used") == [5 * MIB] * 2
    assert "left out the field 'remark'" in result.stderr


def test_the_end_of_summer_time_loses_nothing():
    result = export(SMI + "".join(f"2026/10/25 02:{at}.000, 1 %, 5 MiB\n" for at in ("59:58", "59:59", "00:00")))
    assert [row["elapsed_s"] for row in select(parse_csv(result.stdout), "gpu.utilization")] == [
        "1.000", "2.000", "3.000"]
    assert "summer time" in result.stderr


def test_a_process_name_may_hold_commas():
    rows = parse_csv(imported("timestamp, pid, process_name, used_gpu_memory [MiB]\n"
                              "2026/03/21 14:15:00.000, 7, /opt/chrome --features=a,b/c, 25 MiB\n"))
    assert values(rows, "process.gpu.memory", pid=7, process="chrome") == [25 * MIB]


@pytest.fixture
def samples():
    if not os.environ.get("LOADLINE_SAMPLES_DIR"):
        pytest.skip("needs samples: LOADLINE_SAMPLES_DIR is not set")
    return Path(os.environ["LOADLINE_SAMPLES_DIR"]) / "nvidia-smi"


FIELDS = {
    "utilization.gpu": ("gpu.utilization", 1),
    "utilization.memory": ("gpu.memory.activity", 1),
    "memory.used": ("gpu.memory.used", MIB),
    "memory.total": ("gpu.memory.total", MIB),
    "memory.free": ("gpu.memory.free", MIB),
    "power.draw": ("gpu.power", 1),
    "temperature.gpu": ("gpu.temperature", 1),
    "used_gpu_memory": ("process.gpu.memory", MIB),
}
REAL_LOGS = {
    "2x-a6000-units-1s": (2, None),
    "h100-mig-all-fields-na": (1, None),
    "memory-util-15s": (1, None),
    "noheader-nounits-multi-gpu": (4, "timestamp,utilization.gpu,memory.used"),
    "noheader-units-5s": (1, "timestamp,utilization.gpu,utilization.memory,memory.used,memory.free,temperature.gpu,"
                             "power.draw"),
    "power-only-50ms": (1, None),
    "rtx2070-repeated-header": (1, None),
    "rtx4080s-all-fields-na": (1, None),
    "rtx4080s-compute-apps": (1, None),
    "utf16-crlf": (1, None),
}


@pytest.mark.parametrize("name", REAL_LOGS)
def test_real_nvidia_smi_logs_give_their_values(samples, name):
    gpus, columns = REAL_LOGS[name]
    content = (samples / f"{name}.csv").read_bytes()
    lines = [line.split(", ") for line in content.decode("utf-16" if "utf16" in name else "utf-8").splitlines()]
    fields = columns.split(",") if columns else [heading.split()[0] for heading in lines[0]]
    logged = [dict(zip(fields, line)) for line in lines if line[0] != "timestamp"]
    if columns:
        assert "line 1: there is no header" in export(content).stderr

    rows = parse_csv(imported(content, *(["--columns", columns] if columns else [])))

    assert len({row["device"] for row in rows}) == gpus
    assert rows[0]["time"] == logged[0]["timestamp"].replace("/", "-").replace(" ", "T") + "Z"
    assert FIELDS.keys() & fields
    for field in FIELDS.keys() & fields:
        metric, scale = FIELDS[field]
        expected = [float(line[field].split()[0]) * scale for line in logged if "N/A" not in line[field]]
        assert values(rows, metric, part="") == expected
        if not expected:
            assert select(rows, metric)[0]["note"] == "unsupported: nvidia-smi gave [N/A]"
