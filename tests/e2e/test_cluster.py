"""A file for each rank, and reading many files as one job. The hosts are simulated machines or synthetic CSV."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from harness import TIMEOUT, cli, parse_csv, python, read_csv, run_cli, select, values, wait_until
from simulated_machine import SimulatedMachine

RADEON = "0000:03:00.0"
HEADER = "time,elapsed_s,host,device,pid,process,tid,thread,started_s,part,metric,value,unit,note\n"
# Two hosts whose recordings start 0.1 s apart, with the same PID on both.
NODE2 = HEADER + """\
2026-03-21T14:15:00.250Z,0.250,node2,GPU-a,,,,,,,gpu.utilization,20,%,
2026-03-21T14:15:00.250Z,0.250,node2,,41,train,,,8.12,,process.cpu,21.5,%,
2026-03-21T14:15:00.300Z,0.300,node2,,41,train,,,8.12,,event.marker,,,epoch
2026-03-21T14:15:00.500Z,0.500,node2,GPU-a,,,,,,,gpu.utilization,40,%,
"""
NODE10 = HEADER + """\
2026-03-21T14:15:00.350Z,0.250,node10,GPU-b,,,,,,,gpu.utilization,90,%,
2026-03-21T14:15:00.350Z,0.250,node10,,41,train,,,8.12,,process.cpu,99.5,%,
2026-03-21T14:15:00.600Z,0.500,node10,GPU-b,,,,,,,gpu.utilization,,%,failed: it fell off the bus
"""
BOTH = HEADER + """\
2026-03-21T14:15:00.250Z,0.250,node2,GPU-a,,,,,,,gpu.utilization,20,%,
2026-03-21T14:15:00.250Z,0.250,node2,,41,train,,,8.12,,process.cpu,21.5,%,
2026-03-21T14:15:00.300Z,0.300,node2,,41,train,,,8.12,,event.marker,,,epoch
2026-03-21T14:15:00.350Z,0.350,node10,GPU-b,,,,,,,gpu.utilization,90,%,
2026-03-21T14:15:00.350Z,0.350,node10,,41,train,,,8.12,,process.cpu,99.5,%,
2026-03-21T14:15:00.500Z,0.500,node2,GPU-a,,,,,,,gpu.utilization,40,%,
2026-03-21T14:15:00.600Z,0.600,node10,GPU-b,,,,,,,gpu.utilization,,%,failed: it fell off the bus
"""


@pytest.fixture(autouse=True)
def outside_any_job(own_folders, monkeypatch):
    for name in list(os.environ):
        if re.search("RANK|PROCID|APP_PE|TORCHELASTIC", name):
            monkeypatch.delenv(name)


@pytest.fixture
def files():
    Path("2.csv").write_text(NODE2)
    Path("10.csv").write_text(NODE10)
    return "10.csv", "2.csv"


def output_of(*arguments, **options):
    result = run_cli(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def simulated_host(name, busy=0):
    machine = SimulatedMachine(Path(f"machine-{busy}").absolute())
    machine.write("proc/sys/kernel/hostname", name)
    machine.add_gpu(RADEON, "amdgpu", gpu_busy_percent=busy)
    return machine


def record_as(name, **variables):
    return run_cli("record", "--sysroot", simulated_host("../gpu 7").root, "--duration", "10ms", "-o", name,
                   env={**os.environ, **variables})


@pytest.mark.parametrize("variables", [
    {"SLURM_PROCID": "3"},
    {"SLURM_PROCID": "0", "OMPI_COMM_WORLD_RANK": "3"},
    {"SLURM_PROCID": "0", "PMI_RANK": "3", "RANK": "gold"},
    {"SLURM_PROCID": "0", "PMIX_RANK": "0", "TORCHELASTIC_RUN_ID": "none", "RANK": "3"},
])
def test_the_rank_is_the_innermost_launchers(variables):
    assert record_as("%h.%r.100%%.5%.csv", **variables).returncode == 0
    assert [path.name for path in Path().glob("*.csv")] == ["_._gpu_7.3.100%.5%.csv"]


@pytest.mark.parametrize("variables, message", [({}, "SLURM_PROCID"), ({"PMI_RANK": "../1"}, "PMI_RANK is '../1'")])
def test_without_a_rank_the_command_is_not_started(variables, message):
    result = run_cli("record", "-o", "%r.csv", "--", "touch", "ran", env={**os.environ, **variables})
    assert result.returncode == 2 and message in result.stderr
    assert os.listdir() == []


def test_the_pid_is_the_recorders(spawn):
    recorder = spawn(cli("record", "-o", "%p.csv", "--", "true"))
    assert recorder.wait(TIMEOUT) == 0
    assert os.listdir() == [f"{recorder.pid}.csv"]


def test_four_ranks_on_two_hosts_give_each_gpu_and_process_once(spawn):
    recorders = []
    for host, busy in (("node1", 30), ("node2", 80)):
        machine = simulated_host(host, busy)
        for pid in (500, 501):
            machine.add_process(pid, "train")
            machine.set_client(pid, RADEON, pid, {"resident-vram": f"{pid} KiB"})
        for pid in (500, 501):
            command = cli("record", "--sysroot", machine.root, "--pid", pid, "--interval", "50ms",
                          "-o", "%h-%r.loadline")
            recorders.append(spawn(command, env={**os.environ, "SLURM_PROCID": str(len(recorders))}))
    names = ["node1-0.loadline", "node1-1.loadline", "node2-2.loadline", "node2-3.loadline"]
    for name in names:
        wait_until(lambda: len(values(parse_csv(run_cli("export", name, "-o", "-").stdout), "process.gpu.memory")) > 8)
    for recorder in recorders:
        recorder.send_signal(signal.SIGTERM)
        assert recorder.wait(TIMEOUT) == 0

    text = output_of("export", *names, "-o", "-")
    assert output_of("export", *reversed(names), "-o", "-") == text
    rows = parse_csv(text)
    assert rows == sorted(rows, key=lambda row: float(row["elapsed_s"]))
    report = json.loads(output_of("report", "--json", *names))
    found = sorted((each["host"], each["pid"], each["mean"]) for each in report["series"]
                   if each["metric"] == "process.gpu.memory")
    assert found == [(host, pid, pid * 1024) for host in ("node1", "node2") for pid in (500, 501)]
    found = [(each["host"], each["mean"]) for each in report["series"] if each["metric"] == "gpu.utilization"]
    assert found == [("node1", 30), ("node2", 80)]
    alone = [len(values(parse_csv(output_of("export", name, "-o", "-")), "gpu.utilization")) for name in names[:2]]
    assert 0 < len(values(rows, "gpu.utilization", host="node1")) < sum(alone)


@pytest.mark.parametrize("boot, namespace, hosts", [
    ("a", "pid:[1]", ["node1"]), ("b", "pid:[1]", ["node1", "node1 (2)"]), ("a", "pid:[2]", ["node1", "node1 (2)"])])
def test_one_pid_is_one_process_only_within_a_boot_and_a_namespace(boot, namespace, hosts):
    for rank, (its_boot, its_namespace) in enumerate([("a", "pid:[1]"), (boot, namespace)]):
        machine = simulated_host("node1", rank)
        machine.write("proc/stat", "cpu  1 0 1 1 0 0 0 0 0 0\ncpu0 1 0 1 1 0 0 0 0 0 0")
        machine.write("proc/sys/kernel/random/boot_id", its_boot)
        machine.link("proc/self/ns/pid", its_namespace)
        machine.add_process(500, "train")
        result = run_cli("record", "--sysroot", machine.root, "--pid", 500, "--duration", "10ms",
                         "-o", f"{rank}.loadline")
        assert result.returncode == 0, result.stderr
    rows = parse_csv(output_of("export", "0.loadline", "1.loadline", "-o", "-"))
    assert sorted({row["host"] for row in rows if row["pid"] == "500"}) == hosts


def test_wrapped_ranks_keep_their_checkpoints_and_counts(spawn):
    source = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2] / "core/sdk/python")!r})
import loadline
loadline.checkpoint("begin " + sys.argv[1])
loadline.operation(1000)
loadline.checkpoint("end " + sys.argv[1])
input()
"""
    for rank in range(2):
        recorder = spawn(cli("record", "--interval", "50ms", "-o", f"{rank}.csv", "--", *python(source, rank)))
        wait_until(lambda: Path(f"{rank}.csv").exists() and f"end {rank}" in Path(f"{rank}.csv").read_text())
        recorder.communicate("\n", timeout=TIMEOUT)
    phases = json.loads(output_of("report", "--json", "1.csv", "0.csv"))["phases"]
    assert [phase["operations"] for phase in phases if phase["name"].startswith("begin")] == [1000, 1000]


def test_hosts_share_one_csv_in_order_of_time(files):
    assert output_of("export", *files, "-o", "-") == BOTH
    part = parse_csv(output_of("export", *files, "-o", "-", "--from", "0.35", "--to", "0.5", "--metric", "gpu.*"))
    assert [(row["host"], row["value"]) for row in part] == [("node10", "90"), ("node2", "40")]


def sorted_by_host(text):
    return HEADER + "".join(sorted(text.splitlines(keepends=True)[1:], key=lambda line: line.split(",")[2]))


@pytest.mark.parametrize("text", [BOTH, NODE10 + NODE2, sorted_by_host(BOTH)], ids=["as written", "joined", "sorted"])
def test_a_csv_of_several_hosts_is_read_back(text):
    assert output_of("export", "-", "-o", "-", input=text, stdin=None) == BOTH


def test_times_that_lost_their_fractions_leave_the_hosts_lined_up():
    result = run_cli("export", "-", "-o", "-", input=re.sub(r"\.\d+Z", "Z", BOTH), stdin=None)
    assert [row["elapsed_s"] for row in parse_csv(result.stdout)] == [row["elapsed_s"] for row in parse_csv(BOTH)]


@pytest.mark.parametrize("host, message", [("", "some name none"), ("NODE2", "spelt both")])
def test_a_host_that_was_blanked_or_respelt_is_not_taken_for_another(host, message):
    result = run_cli("report", "-", input=BOTH.replace("0.500,node2", f"0.500,{host}"), stdin=None)
    assert result.returncode == 1 and "line 7" in result.stderr and message in result.stderr


def test_a_row_of_totals_needs_no_host():
    result = run_cli("report", "-", input=BOTH + "Total,2.6,,,,,,,,,,271,,\n", stdin=None)
    assert result.returncode == 0 and "line 9: skipped the row 'Total'" in result.stderr


def test_wide_headings_name_the_host_and_are_read_back(files):
    output_of("export", *files, "-o", "wide.csv", "--wide", "--metric", "gpu.*")
    assert Path("wide.csv").read_text() == """\
time,elapsed_s,gpu.utilization host=node2 device=GPU-a [%],gpu.utilization host=node10 device=GPU-b [%]
2026-03-21T14:15:00.250Z,0.250,20,
2026-03-21T14:15:00.350Z,0.350,,90
2026-03-21T14:15:00.500Z,0.500,40,
2026-03-21T14:15:00.600Z,0.600,,
"""
    rows = parse_csv(output_of("export", "wide.csv", "-o", "-"))
    assert rows == [row for row in select(parse_csv(BOTH), "gpu.utilization") if row["value"]]


def test_a_trace_keeps_equal_pids_of_two_hosts_apart(files):
    events = json.loads(output_of("export", *files, "-o", "-", "--format", "trace"))
    names = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    counters = {(names[event["pid"]], event["args"]["%"]) for event in events if event["ph"] == "C"}
    assert counters == {("Machine node2", 20), ("Machine node2", 40), ("Machine node10", 90),
                        ("node2: train", 21.5), ("node10: train (PID 41)", 99.5)}


def test_captures_are_written_one_for_each_host_or_not_at_all(files):
    result = run_cli("export", *files, "-o", "all.loadline")
    assert result.returncode == 2 and "%h" in result.stderr
    Path("node10.loadline").write_text("precious")
    result = run_cli("export", *files, "-o", "%h.loadline")
    assert result.returncode == 1 and "already exists" in result.stderr
    assert sorted(os.listdir()) == ["10.csv", "2.csv", "node10.loadline"]

    output_of("export", *files, "-o", "%h.loadline", "--force")
    output_of("export", "node2.loadline", "node10.loadline", "-o", "all.csv")
    assert read_csv("all.csv") == parse_csv(BOTH)


def test_a_report_says_which_host_each_thing_is_of(files):
    report = json.loads(output_of("report", "--json", *files))
    assert report["duration_s"] == 0.6
    assert [host["host"] for host in report["hosts"]] == ["node2", "node10"]
    assert {phase["host"] for phase in report["phases"]} == {"node2"}
    assert {rule["host"] for rule in report["unchecked"]} == {"node2", "node10"}
    text = output_of("report", *files)
    assert text.startswith("2 hosts") and re.findall(r" on (node\d+), started", text) == ["node2", "node10"]


def test_a_file_that_names_no_host_is_not_mixed_into_another(files):
    Path("smi.log").write_text("timestamp, uuid, utilization.gpu [%]\n2026/03/21 14:15:01.000, GPU-a, 7 %\n")
    result = run_cli("export", "2.csv", "smi.log", "-o", "-")
    assert "smi.log names no host" in result.stderr
    assert values(parse_csv(result.stdout), "gpu.utilization", host="smi.log") == [7]


@pytest.mark.parametrize("arguments, status, message", [
    (["report", "2.csv", "empty.loadline"], 1, "empty.loadline is empty"),
    (["report", "-", "-"], 2, "only one"),
    (["report", "2.csv", "old.csv"], 1, "more than 10 years after old.csv"),
    (["export", "2.csv", "10.csv", "-o", "10.csv", "--force"], 1, "overwrite the input"),
    (["report", "mixed.csv"], 1, "some name none"),
    (["compare", "both.csv", "2.csv"], 1, "both.csv holds 2 hosts"),
])
def test_a_refusal_names_its_cause(files, arguments, status, message):
    Path("empty.loadline").touch()
    Path("both.csv").write_text(BOTH)
    Path("mixed.csv").write_text("elapsed_s,cpu.utilization host=a [%],cpu.utilization [%]\n1,2,3\n")
    Path("old.csv").write_text(NODE10.replace("2026-", "1999-"))
    result = run_cli(*arguments)
    assert result.returncode == status and message in result.stderr
    assert Path("10.csv").read_text() == NODE10
