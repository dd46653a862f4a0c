"""Importing nvidia-smi's tables, dmon and pmon, and amd-smi's CSV. The text is synthetic, in the tools' layouts."""

import random
import re
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from harness import parse_csv, run_cli

MIB = 1024 * 1024
START = datetime(2026, 3, 1, 10, 15)
BUS = ["0000:0a:00.0", "0000:0b:00.0"]


def export(content, *options):
    Path("in.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run_cli("export", "in.txt", "-o", "-", *options)


class Log:
    def __init__(self, content, *options):
        result = export(content, *options)
        assert result.returncode == 0, result.stderr
        self.rows = parse_csv(result.stdout)
        self.warnings = [line for line in result.stderr.splitlines() if "taken as UTC" not in line]

    def column(self, name, metric, **where):
        return [row[name] for row in self.rows
                if row["metric"] == metric and all(row[key] == value for key, value in where.items())]

    def values(self, metric, **where):
        return [float(value) if value else None for value in self.column("value", metric, **where)]

    def seconds(self, metric, **where):
        return [float(value) for value in self.column("elapsed_s", metric, **where)]

    def first(self):
        """The readings of the first poll of the first GPU."""
        return {f"{row['metric']} {row['part']}".strip(): float(row["value"]) if row["value"] else None
                for row in self.rows if (row["time"], row["device"]) == (self.rows[0]["time"], self.rows[0]["device"])}

    def warns(self, text):
        return any(text in line for line in self.warnings)


# The top of a table, a GPU, the top of the process list, and a process.
LAYOUTS = {
    "440": ("""\
+-----------------------------------------------------------------------------+
| NVIDIA-SMI 440.33.01    Driver Version: 440.33.01    CUDA Version: 10.2     |
|-------------------------------+----------------------+----------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|===============================+======================+======================|
""", """\
|   {gpu}  Example Card 20...  Off  | 00000000:{bus}:00.0 Off |                  N/A |
|100%   61C    P2   212W / 250W |  {used:5}MiB / 16160MiB |    {load:3}%   E. Process |
+-------------------------------+----------------------+----------------------+
""", """\
+-----------------------------------------------------------------------------+
| Processes:                                                       GPU Memory |
|  GPU       PID   Type   Process name                             Usage      |
|=============================================================================|
""", "|    {gpu}   {pid:7}      C   {name:42} {used:5}MiB |\n"),
    "530": ("""\
+---------------------------------------------------------------------------------------+
| NVIDIA-SMI 530.30.02              Driver Version: 530.30.02    CUDA Version: 12.1     |
|-----------------------------------------+----------------------+----------------------+
| GPU  Name                  Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf            Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|                                         |                      |               MIG M. |
|=========================================+======================+======================|
""", """\
|   {gpu}  Example Card 2000               Off| 00000000:{bus}:00.0  On |                    0 |
|100%   61C    P2              212W / 250W|  {used:5}MiB / 16160MiB |    {load:3}%      Default |
|                                         |                      |             Disabled |
+-----------------------------------------+----------------------+----------------------+
""", """\
+---------------------------------------------------------------------------------------+
| Processes:                                                                            |
|  GPU   GI   CI        PID   Type   Process name                            GPU Memory |
|        ID   ID                                                             Usage      |
|=======================================================================================|
""", "|    {gpu}   N/A  N/A   {pid:7}    C+G   {name:41} {used:5}MiB |\n"),
    "610": ("""\
+-----------------------------------------------------------------------------------------+
| NVIDIA-SMI 610.43.02              KMD Version: 610.43.02     CUDA UMD Version: 13.3     |
+-----------------------------------------+------------------------+----------------------+
| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. ECC |
| Fan  Temp   Perf          Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute M. |
|                                         |                        |               MIG M. |
|=========================================+========================+======================|
""", """\
|   {gpu}  Example Card 2000              On  |   00000000:{bus}:00.0 Off |                    0 |
|100%   61C    P0            212W /  250W |   {used:5}MiB /  16160MiB |    {load:3}%      Default |
|                                         |                        |                  N/A |
+-----------------------------------------+------------------------+----------------------+
""", """\
+-----------------------------------------------------------------------------------------+
| Processes:                                                                              |
|  GPU   GI   CI              PID   Type   Process name                        GPU Memory |
|        ID   ID                                                               Usage      |
|=========================================================================================|
""", "|    {gpu}   N/A  N/A         {pid:7}      C   {name:37} {used:5}MiB |\n"),
}


def table(second, load, layout="610", pids=(4121,)):
    top, gpu, processes, process = LAYOUTS[layout]
    rule = top.splitlines()[0]
    listed = "".join(process.format(gpu=1, pid=pid, name="...vs/my env/bin/python", used=900 + load) for pid in pids)
    return (f"{(START + timedelta(seconds=second)).ctime()}       \n{top}"
            + "".join(gpu.format(gpu=n, bus=f"0{'AB'[n]}", used=1000 * n + load, load=load + n) for n in (0, 1))
            + f"\n{processes}{listed or '|  No running processes found'.ljust(len(rule) - 1) + '|' + chr(10)}{rule}\n")


def tables(layout="610", between=""):
    return between.join(["", table(0, 10, layout), table(5, 20, layout), table(10, 30, layout), ""])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tables_give_their_figures(layout):
    log = Log(tables(layout))
    assert log.first() == {"gpu.utilization": 10, "gpu.memory.used": 10 * MIB, "gpu.memory.total": 16160 * MIB,
                           "gpu.power": 212, "gpu.power.limit": 250, "gpu.temperature": 61, "gpu.fan": 100}
    assert log.values("gpu.utilization", device=BUS[1]) == [11, 21, 31]
    assert log.values("process.gpu.memory", device=BUS[1], pid="4121", process="python") == [
        910 * MIB, 920 * MIB, 930 * MIB]
    assert log.column("time", "gpu.fan", device=BUS[0]) == [f"2026-03-01T10:15:{s:02}.000Z" for s in (0, 5, 10)]
    assert log.warnings == []


def prefixed(text, prefix):
    return "".join(prefix + line for line in text.splitlines(keepends=True))


JOB = ("2026-03-01 10:15:02,113, epoch 3, 45 %\n| step | loss | lr | x |\n| 1 a b | N/A | 3 |\n"
       "Sun Mar  1 09:00:00 2026\n\r 45%|\x1b[32m████▌     \x1b[0m| 45/100 [00:10<00:12,  4.5it/s]")
KEPT = {
    "among a job's output": tables(between=JOB),
    "after much output": "compiling\n" * 5000 + "x" * 200_000 + "\n" + tables(),
    "after a query with no times": "name, memory.total [MiB]\nExample Card 2000, 16160 MiB\n" + tables(),
    "after a job's own table": "| metric | value |\n| loss | 0.5 |\n" + tables(),
    "with a query after each": tables(between="utilization.gpu [%]\n5 %\n").split("\n", 2)[2],
    "progress bar before each row": prefixed(tables(), "\r 7%|▋   | 7/100 [00:01<00:09]"),
    "docker logs -t": prefixed(tables(), "2026-03-01T10:15:00.123456789Z "),
    "srun --label": "starting\n" + prefixed(tables(), " 0: "),
    "docker compose": prefixed(tables(), "trainer-1  | "),
    "a logger": "WARNING: slow\n" + prefixed(tables(), "INFO: "),
    "text before one banner": tables().replace("| NVIDIA", "Loading: | NVIDIA", 1),
    "coloured": re.sub(r"(\d+(MiB|%))", "\x1b[1;31m\\1\x1b[m", tables()),
    "PowerShell": tables().replace("\n", "\r\n").encode("utf-16"),
    "zero bytes": tables(between="\0" * 5000),
    "no padding": re.sub(" +", " ", tables()),
    "from a web page": tables().replace("  ", " \u00a0"),
    "changing driver": table(0, 10, "440") + table(5, 20, "530") + table(10, 30, "610"),
    "process listed twice": re.sub(r"(.*python.*\n)", r"\1\1", tables()),
}


@pytest.mark.parametrize("name", KEPT)
def test_tables_read_alike_however_they_were_kept(name):
    log = Log(KEPT[name])
    assert (log.rows, log.warnings) == (Log(tables()).rows, [])


def test_rows_that_a_job_printed_into_are_put_together():
    whole = "".join(table(5 * n, n % 90) for n in range(300))
    dates = [match.span() for match in re.finditer(r"Sun Mar.*\n", whole)]
    cuts = [at for at in range(0, len(whole), 4096) if not any(start < at < end for start, end in dates)]
    assert len(cuts) > 100
    torn = "".join(f"{whole[at:end]}step 12, loss 0.25\nsaved\n" for at, end in zip(cuts, cuts[1:] + [None]))
    assert Log(torn).rows == Log(whole).rows


TQDM = "\r 45%|████▌     | 450/1000 [00:10<00:12, 44.1it/s]"
OUTPUT = [TQDM, 3 * TQDM, ".", "loss ", "Loading: ", "step 45 loss 0.12\r", "epoch 3\n", "7", " ", "12\n", "\n", "|",
          "\r12", "12 steps\nsaved\n2026", "| epoch 3 | lr 5.00 |\n", "saved Fri Mar  6 00:00:01 2026\n"]


def readings(log):
    return {(row["time"], row["device"], row["pid"], row["process"], row["metric"], row["value"]) for row in log.rows
            if row["value"]}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("output", OUTPUT)
def test_output_at_any_offset_gives_no_wrong_value_and_no_silent_loss(layout, output):
    rng = random.Random(layout + output)
    parts = [table(5 * n, rng.randrange(99), layout, pids=(4121, 4200 + n // 2)) for n in range(3)]
    whole = "".join(parts)
    truth = readings(Log(whole))
    figures = [match.start() for match in re.finditer(r"\d(?=\d*(MiB|W|C|%))|(?<=\d)[MWC%]|(?<= )\d|\n", whole)]
    for at in rng.sample(range(len(whole)), 6) + rng.sample(figures, 14):
        log = Log(whole[:at] + output + whole[at:])
        assert readings(log) <= truth, at
        assert readings(log) == truth or log.warns("skipped"), at


@pytest.mark.parametrize("output", [TQDM, ".", "loss", "step 45 loss 0.12\r", "epoch 3\n"])
@pytest.mark.parametrize("before", ["Card 2000", "0:0A:00.0", "12W", "020MiB", "bin/python", "21      C"])
def test_output_with_no_line_break_is_cut_out_of_a_row(output, before):
    second = table(5, 20).replace(before, output + before, 1)
    log = Log(table(0, 10) + second + table(10, 30))
    assert (log.rows, log.warnings) == (Log(tables()).rows, [])


def test_digits_that_could_be_the_jobs_cost_the_row():
    log = Log(table(0, 10) + table(5, 20).replace("920MiB", "9loss 20MiB"))
    assert log.values("process.gpu.memory") == [910 * MIB] and log.warns("mixed with other text")


@pytest.mark.parametrize("order", [r"\1\2  10MiB |\n\g<0>", r"\g<0>\1\2  10MiB |\n"])
def test_of_a_process_that_is_listed_twice_the_larger_figure_counts(order):
    log = Log(re.sub(r"(.*python)( *?).{4}MiB \|\n", order, tables()))
    assert (log.rows, log.warnings) == (Log(tables()).rows, [])


def test_a_process_may_have_a_bar_in_its_name():
    log = Log(tables().replace("bin/python", "bin/a|b|cd"))
    assert (log.column("process", "process.gpu.memory"), log.warnings) == (["a|b|cd"] * 3, [])


def test_a_time_of_the_scripts_own_can_stand_for_the_date():
    log = Log(re.sub(r"Sun Mar  1 (\S+) 2026 *", r"2026-03-01 \1", tables()))
    assert (log.rows, log.warnings) == (Log(tables()).rows, [])


def test_a_jobs_date_does_not_replace_the_tables():
    log = Log(tables().replace("2026       \n", "2026       \nsince Sun Mar  1 09:00:00 2026\n"))
    assert log.rows == Log(tables()).rows


def test_a_table_cut_anywhere_gives_only_true_values():
    first, last = table(0, 10), table(5, 20)
    whole = Log(first + last).rows
    figures = {(row["time"], row["device"], row["metric"], row["value"]) for row in whole}
    for size in random.Random(1).sample(range(len(last)), 40):
        rows = Log(first + last[:size]).rows
        assert len(rows) >= len(whole) / 2
        assert {(row["time"], row["device"], row["metric"], row["value"]) for row in rows} <= figures
    log = Log(first + last[:last.index("20MiB") + 1])
    assert log.values("gpu.memory.used", device=BUS[0]) == [10 * MIB] and log.warns("cut short")


def test_a_table_that_has_lost_its_top_is_skipped():
    log = Log(tables()[40:])
    assert log.values("gpu.utilization", device=BUS[0]) == [20, 30] and log.warns("lost their time")


def test_one_table_opens_with_or_without_its_date():
    assert Log(table(0, 10)).values("gpu.utilization") == [10, 11]
    log = Log(table(0, 10).split("\n", 1)[1].rstrip())
    assert log.values("gpu.utilization") == [10, 11] and log.warns("have no times")


def test_tables_of_one_second_share_it():
    log = Log("".join(table(n // 4, n) for n in range(8)))
    assert log.seconds("gpu.utilization", device=BUS[0]) == [0.25 * n for n in range(1, 9)]
    assert log.values("gpu.utilization", device=BUS[0]) == list(range(8)) and log.warns("spread over that second")


@pytest.mark.parametrize("period", [5, 600])
def test_tables_go_on_past_the_end_of_summer_time(period):
    log = Log("".join(table(n * period - (3600 if n > 2 else 0), n) for n in range(5)))
    assert log.seconds("gpu.fan", device=BUS[0]) == [period * n for n in range(1, 6)]


LABELS = {"{}: ": "task {}", "node0{}: ": "node0{}", "10.0.0.{}: ": "10.0.0.{}", "web-{}  | ": "web-{}",
          "[1,{}]<stdout>:": "task {}"}


@pytest.mark.parametrize("label", LABELS)
def test_labels_are_hosts(label):
    lines = tables().splitlines(keepends=True)
    log = Log("".join(label.format(0) + line + label.format(1) + line.replace("212W", " 99W") for line in lines))
    assert [log.values("gpu.power", host=LABELS[label].format(n)) for n in (0, 1)] == [[212] * 6, [99] * 6]


def test_figures_of_tables_printed_at_once_go_to_no_wrong_gpu():
    lines = table(5, 20).splitlines(keepends=True)
    lines.insert(9, lines.pop(12))
    log = Log(table(0, 10) + "".join(lines))
    assert log.values("gpu.utilization") == [10, 11] and log.warns("mixed with other text")


ODD = """\
Sun Mar 01 10:15:00 2026
| NVIDIA-SMI 515.65.01    Driver Version: 516.94       CUDA Version: 11.7     |
|   0  Example Card 3000  WDDM  | 00000000:0A:00.0  On |                  N/A |
| N/A   53C    P0   ERR! /  N/A |    620MiB /  4035MiB |     N/A      Default |
|   1  ERR!                On   | 00000000:0B:00.0 Off |                 ERR! |
|ERR!  ERR! ERR!    ERR! / ERR! |        Not Supported |    ERR!      Default |
|   2  Example Card 4000   On   | 00000000:0C:00.0 Off |                   On |
| N/A   30C    P0    37W / 165W | Insufficient Permissions |  N/A     Default |
| MIG devices:                                                                |
|  2    1   0   0  |    260MiB / 11968MiB | 28      0 |  2   0    2    0    0 |
|                  |      4MiB / 16383MiB |           |                       |
|  2    1   1   1  |                      | 28      0 |  2   0    2    0    0 |
|  2    5   0   2  |     13MiB /  5952MiB | 14      0 |  1   0    1    0    0 |
| Processes:                                                                  |
|    0   N/A  N/A      1400    C+G   ...ram Files\\My Game\\game.exe   N/A      |
|    0   N/A  N/A      1500    C+G   Insufficient Permissions        N/A      |
|    2    1    1       1600      C   ray::Worker                       240MiB |
"""


def test_missing_figures_are_gaps_and_mig_instances_are_devices():
    log = Log(ODD)
    assert log.column("note", "gpu.power") == ["failed: nvidia-smi gave ERR!"] * 2 + [""]
    assert log.column("note", "gpu.memory.used")[:3] == [
        "", "unsupported: nvidia-smi gave Not Supported", "denied: nvidia-smi gave Insufficient Permissions"]
    assert log.values("gpu.memory.used")[3:] == [260 * MIB, 13 * MIB]
    assert log.column("process", "process.gpu.memory") == ["game.exe", "", "ray::Worker"]
    assert log.values("process.gpu.memory") == [None, None, 240 * MIB]
    assert log.column("device", "process.gpu.memory", pid="1600") == ["0000:0c:00.0/gi1"]


DMON_HEADER = """\
# gpu    pwr  gtemp  mtemp     sm    mem    enc    dec   mclk   pclk  pviol  tviol     fb  rxpci  txpci
# Idx      W      C      C      %      %      %      %    MHz    MHz      %   bool     MB   MB/s   MB/s
"""


def dmon_rows(poll, time=""):
    return "".join(f"{time}    {gpu}    200     50      - {10 * poll + gpu:6}      5      1      2   1215   1410"
                   "     30      1   4000     12    345\n" for gpu in (0, 1))


def test_dmon_without_times_is_read_at_its_default_period():
    log = Log(DMON_HEADER + dmon_rows(1) + dmon_rows(2) + DMON_HEADER + dmon_rows(3))
    assert log.first() == {
        "gpu.power": 200, "gpu.temperature": 50, "gpu.temperature memory": None, "gpu.utilization": 10,
        "gpu.memory.activity": 5, "gpu.engine.utilization encoder": 1, "gpu.engine.utilization decoder": 2,
        "gpu.clock memory": 1215, "gpu.clock graphics": 1410, "gpu.throttle power cap": 30, "gpu.throttle thermal": 100,
        "gpu.memory.used": 4000 * MIB, "gpu.pcie.rx": 12 * MIB, "gpu.pcie.tx": 345 * MIB}
    assert (log.values("gpu.utilization", device="gpu1"), log.seconds("gpu.fan")) == ([11, 21, 31], [])
    assert log.seconds("gpu.utilization") == [1, 1, 2, 2, 3, 3]
    assert len(log.warnings) == 1 and log.warns("taken to be 1 s apart") and log.warns("-o DT")


MIDNIGHT = [datetime(2026, 3, 1, 23, 59, 57) + timedelta(seconds=2 * n) for n in range(3)]


def dmon(header, time, before=""):
    return DMON_HEADER.replace("#", header) + "".join(
        at.strftime(before) + dmon_rows(n + 1, at.strftime(time)) for n, at in enumerate(MIDNIGHT))


DATED = dmon("#Date Time", " %Y%m%d   %H:%M:%S")
DMON = {
    "-o DT": DATED,
    "-o T after a date": "Sun Mar  1 23:59:56 UTC 2026\n" + dmon("#Time", " %H:%M:%S"),
    "--format csv": re.sub(r"(?<=\S) +", ", ", DATED),
    "saved with quotes": re.sub(r"\S+", r'"\g<0>";', DATED.upper()),
    "date in a loop": dmon("#", "", "%a %b %e %H:%M:%S UTC %Y\n-----\n" + DMON_HEADER.replace("%", "%%")),
    "through ts": dmon("2026-03-01 23:59:57 #", "%Y-%m-%d %H:%M:%S "),
    "times and bars": dmon("2026-03-01 23:59:57 | #", "%F %T | "),
    "month first": dmon("03/01/2026 23:59:57 #", "%m/%d/%Y %T "),
    "day first": dmon("01/03/2026 23:59:57 #", "%d/%m/%Y %T "),
    "Unix time and a colon": dmon("1772409597: #", "%Y%m%d%H%M%S: ").replace("20260301235957", "1772409597").replace(
        "20260301235959", "1772409599").replace("20260302000001", "1772409601"),
    "ts after a date": "Sun Mar  1 23:59:56 UTC 2026\n" + dmon("Mar 01 23:59:57 #", "%b %d %T "),
    "top cut off": DATED.split("\n", 2)[2] + DATED[:DATED.index(" 2026")],
    "after a table, among a job's output": table(0, 5) + dmon("#Date Time", " %Y%m%d %H:%M:%S", "step 3\n\r5%%|#| 5/9"),
    "rows of one poll a second apart": DATED.replace("23:59:57    1", "23:59:58    1"),
}


@pytest.mark.parametrize("name", DMON)
def test_dmon_keeps_its_times_past_midnight(name):
    log = Log(DMON[name])
    assert log.values("gpu.utilization") == [10, 11, 20, 21, 30, 31]
    assert log.column("time", "gpu.power", device="gpu1") == [f"{at.isoformat()}.000Z" for at in MIDNIGHT]


@pytest.mark.parametrize("header, time, warning", [("#Time", " %T", "no date"), ("23:59:57 #", "%T ", "no date"),
                                                   ("Mar 01 23:59:57 #", "%b %d %T ", "no year")])
def test_dmon_says_what_its_times_lack(header, time, warning):
    log = Log(dmon(header, time))
    assert log.seconds("gpu.power", device="gpu0") == [2, 4, 6] and log.warns(warning)


def test_a_date_before_midnight_is_the_day_before_the_rows():
    log = Log("Sun Mar  1 23:59:59 UTC 2026\n" + DMON_HEADER.replace("#", "#Time") + dmon_rows(1, " 00:00:00"))
    assert log.column("time", "gpu.power", device="gpu0") == ["2026-03-02T00:00:00.000Z"]


def test_the_hosts_of_pdsh_have_their_own_dmon():
    log = Log("".join(f"a1: {line}a2: {line.replace(' 200 ', '  99 ')}" for line in DATED.splitlines(keepends=True)))
    assert [log.values("gpu.power", host=host) for host in ("a1", "a2")] == [[200] * 6, [99] * 6]


@pytest.mark.parametrize("line", ["1 0.693 0.51", "1 12 7", "   3  12  7"])
def test_a_jobs_numbers_are_no_gpu(line):
    log = Log("# gpu     sm    mem\n" + f"    0     90     40\n{line}\n" * 3)
    assert log.values("gpu.utilization") == [90] * 3 and log.warns("does not line up")


@pytest.mark.parametrize("output", [output for output in OUTPUT if output != "12\n"])  # That can complete a number.
def test_output_in_a_row_of_dmon_gives_no_wrong_value_and_no_silent_loss(output):
    truth = readings(Log(DATED))
    for at in random.Random(output).sample(range(DATED.index("345\n") + 4, len(DATED)), 20):
        log = Log(DATED[:at] + output + DATED[at:])
        assert readings(log) <= truth, at
        assert readings(log) == truth or log.warns("skipped"), at


@pytest.mark.parametrize("cut, count, warned", [(1, 6, False), (2, 5, True), (30, 5, True)])
def test_a_cut_row_of_dmon_is_skipped(cut, count, warned):
    log = Log(DATED[:-cut])
    assert (log.values("gpu.pcie.tx"), log.warns("skipped")) == ([345 * MIB] * count, warned)


def test_dmon_whose_rows_all_differ_from_the_header_names_one():
    result = export("# gpu sm fb\n0 7\n0 8\n")
    assert result.returncode == 1 and "line 2: skipped '0 7', which does not fit the header" in result.stderr


def test_dmon_with_no_header_takes_columns():
    assert Log("0, 7, 900\n0, 8, 901\n", "--columns", "gpu,sm,fb").values("gpu.utilization") == [7, 8]


PMON = """\
# gpu        pid  type    fb    sm   mem   enc   dec   command
# Idx          #   C/G    MB     %     %     %     %   name
    0          -     -     -     -     -     -     -   -
    1       4121     C   900    80     5     -     -   python
    1       4200   C+G    40     3     1     -     -   Web Content
    0       4300     C    70     9     1     -     -   eval
    1       4200   C+G    41     -     -     -     -   Web Content
    0          -     -     -     -     -     -     -   -
    1          -     -     -     -     -     -     -   -
    0          -     -     -     -     -     -     -   -
    1       4121     C   950    85     5     -     -   python
"""


def test_pmon_has_a_process_only_while_it_is_listed():
    log = Log(PMON)
    assert [(row["elapsed_s"], row["device"], row["process"], row["value"])
            for row in log.rows if row["metric"] == "process.gpu.utilization"] == [
        ("1.000", "gpu1", "python", "80"), ("1.000", "gpu1", "Web Content", "3"),
        ("2.000", "gpu1", "Web Content", ""), ("2.000", "gpu0", "eval", "9"), ("4.000", "gpu1", "python", "85")]
    assert log.values("process.gpu.memory", pid="4121") == [900 * MIB, 950 * MIB]


AMD = {
    "metric": ("gfx_activity,umc_activity,vcn_activity,socket_power,gfx_0_clk,edge,hotspot,mem,total_vram,used_vram",
               "93,40,\"['N/A', 'N/A']\",210,1900,55,70,60,16384,2048", {"gpu.temperature junction": 70}),
    "metric with no edge sensor": (
        "gfx_usage,mem_usage,average_socket_power,gfx_cur_clk,edge,hotspot,mem,total_vram,used_vram",
        "93,40,210,1900,N/A,55,60,16384,2048", {}),
    "monitor": ("power_usage,hotspot_temperature,memory_temperature,gfx,gfx_clock,mem,mem_clock,vram_used,vram_total",
                "210,55,60,93,1900,40,N/A,2048,16384", {"gpu.clock memory": None}),
    "monitor in MiB": ("power_usage,hotspot_temperature,memory_temperature,gfx_clk,gfx,mem,vram_used,vram_total",
                       "210,55,60,1900,93,40,2048,16384", {}),
    "monitor in GiB": ("xcp,power_usage,hotspot_temperature,memory_temperature,gfx_clk,gfx,mem,vram_used,vram_total",
                       "0,210,55,60,1900,93,40,2.0,16.0", {}),
}


@pytest.mark.parametrize("name", AMD)
def test_amd_smi_gives_the_same_figures_in_each_version(name):
    header, row, others = AMD[name]
    polls = [f"timestamp,gpu,{header}\n{at},0,{row}\n{at + at % 2},1,{row}\n\n" for at in (1772360100, 1772360103)]
    log = Log("'CTRL' + 'C' to stop watching output:\n" + "".join(polls))
    assert log.first() == {"gpu.utilization": 93, "gpu.memory.activity": 40, "gpu.power": 210, "gpu.temperature": 55,
                           "gpu.temperature memory": 60, "gpu.clock graphics": 1900, "gpu.memory.used": 2048 * MIB,
                           "gpu.memory.total": 16384 * MIB, **others}
    assert log.column("time", "gpu.power", device="gpu1") == ["2026-03-01T10:15:00.000Z", "2026-03-01T10:15:03.000Z"]


def test_amd_smi_in_a_shell_loop_says_that_it_has_no_times():
    log = Log("".join(f"gpu,gfx_activity\n0,{load}\n1,0\n" for load in (5, 6)))
    assert log.values("gpu.utilization", device="gpu0") == [5, 6] and log.warns("--watch")


@pytest.mark.parametrize("content", ["epoch 1\nloss 0.5\n", "gpu,mem,temp\n0,5,60\n", "| a | b | c |\n| 1 | 2 | 3 |\n",
                                     "2026-03-01 10:15:00,123 INFO started\n", "2026-03-01 10:15:00, root, started\n"])
def test_any_other_file_is_told_what_opens(content):
    result = export(content)
    assert result.returncode == 1 and "--columns" not in result.stderr
    assert all(word in result.stderr for word in ("tables", "dmon", "pmon", "nvidia-smi --query-gpu", "amd-smi metric"))
