"""The machine's own figures, against other programs and traffic of known size."""

import json
import os
import socket
from pathlib import Path

import pytest

from disturbance import assume, retry_if_disturbed
from harness import TIMEOUT, cli, parse_csv, read_csv, record, run, run_cli, select, values, wait_for_text, wait_until


def test_topology_agrees_with_lscpu():
    lines = run(["lscpu", "--parse=CPU,CORE,SOCKET"]).stdout.splitlines()
    cpus = [line.split(",") for line in lines if not line.startswith("#")]
    topology = json.loads(run_cli("doctor", "--json").stdout)["topology"]
    assert topology["logical_cpus"] == len(cpus)
    assert topology["cores"] == len({(core, package) for _, core, package in cpus})
    assert topology["packages"] == len({package for _, _, package in cpus})
    assert f"Topology\n  {len(cpus)} logical CPU" in run_cli("doctor").stdout


@pytest.mark.idle_cores
def test_memory_agrees_with_free_and_a_spinning_core_is_not_idle(spawn):
    core = max(os.sched_getaffinity(0))
    spawn(["sh", "-c", "while :; do :; done"], preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    rows = record("--interval", "1s", "--duration", "1s")
    free = [line.split() for line in run(["free", "--bytes"]).stdout.splitlines()]
    assert values(rows, "memory.total")[-1] == int(free[1][1])
    assert values(rows, "swap.total")[-1] == int(free[2][1])
    assert values(rows, "memory.used")[-1] + values(rows, "memory.available")[-1] == int(free[1][1])
    assert len({row["part"] for row in select(rows, "cpu.utilization")}) == os.cpu_count() + 1
    stolen = values(rows, "cpu.steal")[-1] * os.cpu_count()
    assert values(rows, "cpu.utilization", part=f"cpu{core}")[-1] + stolen > 90


@pytest.mark.idle_cores
@retry_if_disturbed
def test_loopback_traffic_of_known_size(spawn):
    size, counter = 64 << 20, Path("/sys/class/net/lo/statistics/rx_bytes")

    def transfer(total):
        with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as sender:
            with server.accept()[0] as receiver:
                for _ in range(total // 16384):
                    sender.sendall(bytes(16384))
                    receiver.recv(16384, socket.MSG_WAITALL)

    def readings():
        text = Path("run.csv").read_bytes().decode()
        return select(parse_csv(text[:text.rfind("\n") + 1]), "network.rx", part="lo")

    transfer(16384)  # An interface that has never carried anything has no series.
    before = int(counter.read_text())
    recorder = spawn(cli("record", "-o", "run.csv"))
    wait_for_text("run.csv", "monitor.cpu")
    transfer(size)
    seen = len(readings())
    wait_until(lambda: len(readings()) >= seen + 2)
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    carried = int(counter.read_text()) - before

    rows = select(read_csv("run.csv"), "network.rx", part="lo")
    ends = [float(row["elapsed_s"]) for row in rows]
    assume(all(row["value"] for row in rows), "the machine is too busy for the network source to answer in time")
    measured = sum(float(row["value"]) * (end - start) for row, start, end in zip(rows, [0, *ends], ends))
    # A reading is timed on its own thread and may land a tick later; a wrong unit is off by a factor of 2 or more.
    assert size * 0.6 < measured < carried * 1.6


def test_report_of_many_cores_shows_the_extremes():
    rows = "".join(f"{second},cpu{core},cpu.utilization,{core}\n" for second in (1, 2) for core in range(64))
    Path("cores.csv").write_text("elapsed_s,part,metric,value\n" + rows)
    lines = run_cli("report", "cores.csv").stdout.splitlines()
    assert [line.split()[1] for line in lines if "cpu.utilization" in line] == ["cpu0", "cpu63"]
    assert len(json.loads(run_cli("report", "cores.csv", "--json").stdout)["series"]) == 64
