"""`loadline-cli serve`, as scrapers and Prometheus's own tools see it."""

import contextlib
import csv
import re
import select
import shutil
import signal
import socket
import time
import urllib.error
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import BUILD, CLI, REPOSITORY, TIMEOUT, python, run, run_cli, wait_until
from prometheus import fetch, require

MIB = 2**20
RESOURCES = REPOSITORY / "resources/prometheus"
TICK = "loadline_last_tick_timestamp_seconds"

NAMED = """
import sys
open("/proc/self/comm", "wb").write(bytes.fromhex(sys.argv[1]))
print("ready", flush=True)
sys.stdin.read()
"""

BURST = """
import time
print("ready", flush=True)
input()
start = time.process_time()
while time.process_time() < start + 0.3:
    pass
print(time.process_time() - start, flush=True)
input()
"""


def started(spawn, command):
    process = spawn(command)
    assert process.stdout.readline() == "ready\n"
    return process


def workload(spawn, *arguments):
    return started(spawn, [BUILD / "bin/loadline-workload", *map(str, arguments)])


def connect(served):
    host, port = served.address.split(":")
    return socket.create_connection((host, int(port)), timeout=TIMEOUT)


def exchange(served, request):
    with connect(served) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def assert_promtool_passes(page):
    result = run([require("promtool"), "check", "metrics"], input=page.text, stdin=None)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_servers_gpus_are_published_in_base_units(exporter):
    page = exporter(machine="server-8-gpus").wait_for(
        lambda page: len(page.values("loadline_gpu_sm_activity_ratio")) == 8
        and len(page.values("loadline_process_gpu_memory_bytes")) == 8
        and page.values("loadline_device_events_total", device="GPU-h100-5") == [1])
    assert 0.38 <= page.values("loadline_gpu_utilization_ratio", device="GPU-h100-5")[0] <= 0.44
    assert page.values("loadline_gpu_memory_used_bytes", device="GPU-h100-0") == [63000 * MIB]
    assert page.values("loadline_gpu_clock_hertz", device="GPU-h100-2", part="sm") == [1410e6]
    assert page.values("loadline_gpu_power_watts", device="GPU-h100-2") == [449]
    assert page.values("loadline_gpu_throttle_ratio", device="GPU-h100-2", part="power cap") == [1]
    assert page.values("loadline_process_gpu_memory_bytes", pid=4121, process="python") == [61440 * MIB]
    assert page.values("loadline_device_info", name="NVIDIA H100 80GB HBM3") == [1] * 8
    assert page.values("loadline_host_info", nodename="server-8-gpus") == [1]
    assert page.values("loadline_source_up", source="nvidia") == [1]
    assert_promtool_passes(page)


def test_a_gap_is_an_absent_series_with_its_reason(exporter):
    page = exporter(machine="hybrid-laptop").wait_for(
        lambda page: page.values("loadline_gpu_utilization_ratio")
        and page.values("loadline_gap_info", metric="gpu.utilization", reason="asleep"))
    assert page.labels("loadline_gpu_utilization_ratio") == [{"device": "0000:00:02.0", "qualifier": "lower-bound"}]
    assert not [name for name, _, _ in page.samples if name.startswith("loadline_dram")]
    assert page.values("loadline_source_up", source="dram") == [0]
    assert page.values("loadline_source_info", source="dram", status="unsupported") == [1]
    assert page.values("loadline_source_info", source="nvidia", status="asleep") == [1]
    assert_promtool_passes(page)


def test_names_stay_text_command_lines_stay_private_and_an_ended_process_goes(exporter, spawn):
    job = started(spawn, python(NAMED, b'a"} 1\n\\n\xff{'.hex(), "--password=swordfish"))
    served = exporter("--cmdline", "*--password=sword[f]ish", "--threads", 5, "--interval", "100ms")
    page = served.wait_for(lambda page: page.values("loadline_thread_cpu_ratio", pid=job.pid))
    assert page.values("loadline_process_info", pid=job.pid, process='a"} 1\n\\n\ufffd{') == [1]
    assert "sword" not in page.text
    assert_promtool_passes(page)

    job.communicate()
    page = served.wait_for(lambda page: not page.values("loadline_process_info", pid=job.pid))
    assert f'pid="{job.pid}"' not in page.text


def test_the_cpu_counter_adds_up_to_what_the_kernel_charged(exporter, spawn):
    job = started(spawn, python(BURST))
    served = exporter("--pid", job.pid, "--interval", "50ms")
    idle = served.wait_for(lambda page: page.values("loadline_process_cpu_ratio") == [0])
    print(file=job.stdin, flush=True)
    charged = float(job.stdout.readline())
    [then] = served.scrape().values(TICK)
    after = served.wait_for(lambda page: page.values(TICK)[0] > then + 0.2)
    [first], [last] = (page.values("loadline_process_cpu_seconds_total") for page in (idle, after))
    assert last - first == pytest.approx(charged, rel=0.2)


def test_threads_are_published_only_when_asked_for_and_up_to_the_cap(exporter, spawn):
    job = workload(spawn, "threads", 0, 0, 0, 30)
    threads = len(list(Path(f"/proc/{job.pid}/task").iterdir()))
    page = exporter("--pid", job.pid).wait_for(lambda page: page.values("loadline_process_cpu_ratio"))
    assert "tid=" not in page.text

    page = exporter("--pid", job.pid, "--threads", 2).wait_for(
        lambda page: page.values("loadline_thread_cpu_ratio", thread="load-30"))
    assert len({labels["tid"] for _, labels, _ in page.samples if "tid" in labels}) == 2
    assert page.values("loadline_threads_omitted") == [threads - 2]


def test_stuck_and_many_clients_stop_neither_sampling_nor_scrapes_nor_quitting(exporter):
    served = exporter("--interval", "50ms")
    descriptors = Path(f"/proc/{served.process.pid}/fd")
    with contextlib.ExitStack() as clients:
        stuck = [clients.enter_context(connect(served)) for _ in range(100)]
        for connection in stuck[::2]:
            connection.sendall(b"GET /metrics HTTP/1.1\r\nAccept: te")
        wait_until(lambda: select.select(stuck, [], [], 0)[0])  # The first is cut off, so every place was taken.
        sockets = 0
        for link in descriptors.iterdir():
            with contextlib.suppress(FileNotFoundError):
                sockets += str(link.readlink()).startswith("socket:")
        assert sockets < 50

        with ThreadPoolExecutor(20) as pool:
            pages = list(pool.map(lambda _: served.scrape(), range(40)))
        newest = max(page.values(TICK)[0] for page in pages)

        clients.enter_context(connect(served)).sendall(b"GET /met")
        served.wait_for(lambda page: page.values(TICK)[0] > newest)
        served.process.terminate()
        assert served.process.wait(TIMEOUT) == 0


def test_a_trickling_client_is_cut_off_after_ten_seconds(exporter):
    served = exporter("--interval", "1h")
    begun = time.monotonic()
    with connect(served) as connection, contextlib.suppress(ConnectionError):
        connection.sendall(b"GET /metrics HTTP/1.1\r\nAccept: ")
        while not select.select([connection], [], [], 0.1)[0]:
            assert time.monotonic() < begun + 10 + TIMEOUT
            connection.sendall(b"a")
        assert connection.recv(1) == b""
    assert time.monotonic() >= begun + 10


def test_other_requests_get_plain_answers(exporter):
    served = exporter("--interval", "1h")
    with pytest.raises(urllib.error.HTTPError, match="404"):
        fetch(f"http://{served.address}/nothing")
    assert "/metrics" in fetch(f"http://{served.address}/")
    assert exchange(served, b"POST /metrics HTTP/1.1\r\n\r\n").startswith(b"HTTP/1.1 405")
    assert exchange(served, b"hello\r\n\r\n").startswith(b"HTTP/1.1 400")
    head = exchange(served, b"HEAD /metrics HTTP/1.1\r\n\r\n")
    assert b"Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n" in head and head.endswith(b"\r\n\r\n")
    whole = exchange(served, b"GET /metrics HTTP/1.1\r\nRange: bytes=99999999-\r\n\r\n")
    assert whole.startswith(b"HTTP/1.1 200") and b"\nloadline_interval_seconds 3600\n" in whole
    with contextlib.suppress(ConnectionError):
        assert b" 200 " not in exchange(served, b"GET /metrics HTTP/1.1\r\n" + b"A: b\r\n" * 5000 + b"\r\n")
    served.process.send_signal(signal.SIGINT)
    assert served.process.wait(TIMEOUT) == 0


def test_the_default_address_is_loopback_and_the_one_in_the_scrape_configuration(spawn):
    # If another run has the port, the error names the address just as well.
    [address] = re.findall(r"127\.0\.0\.1:\d+", spawn([CLI, "serve"]).stderr.readline())
    assert f"- {address}\n" in (RESOURCES / "scrape.yml").read_text()


def test_the_socket_is_bound_to_the_named_address_alone_and_is_not_shared(exporter):
    served = exporter()
    port = int(served.address.split(":")[1])
    table = csv.reader(Path("/proc/net/tcp").read_text().splitlines(), delimiter=" ", skipinitialspace=True)
    assert [row[1] for row in table if row[1].endswith(f":{port:04X}") and row[3] == "0A"] == [f"0100007F:{port:04X}"]
    second = run_cli("serve", "--listen", served.address)
    assert second.returncode == 1
    assert f"cannot listen on {served.address}: Address already in use" in second.stderr


@pytest.mark.parametrize("options, says", [
    *((["--listen", text], "is not an address and a port")
      for text in ("9742", ":9742", "127.0.0.1", "127.0.0.1:70000", "127.0.0.1:-1", "::1:9742", "http://127.0.0.1:80")),
    (["--threads", "all"], "not a number from 0 to 1000"),
    (["--threads", "1001"], "not a number from 0 to 1000"),
    (["--threads", "4", "--without", "thread"], "cannot go with"),
    (["--", "true"], "serve does not launch a command"),
])
def test_wrong_usage_is_named(options, says):
    result = run_cli("serve", *options)
    assert result.returncode == 2 and says in result.stderr


def test_the_real_server_stores_what_three_machines_describe(exporter, prometheus):
    machines = {name: exporter(machine=name) for name in ("apu", "server-8-gpus", "hybrid-laptop")}
    server = prometheus(machines.values())

    def stored(expression):
        joined = f"({expression}) * on (instance) group_left (nodename) loadline_host_info"
        return {labels["nodename"]: value for labels, value in server.query(joined)}

    server.wait_for_scrapes(3)
    # On a busy machine, any one scrape may have a gap where a driver's query was put off.
    wait_until(lambda: stored("sum by (instance) (loadline_gpu_memory_total_bytes)")
               == {"apu": 512 * MIB, "server-8-gpus": 8 * 81559 * MIB})
    wait_until(lambda: stored('loadline_process_gpu_memory_system_bytes{pid="900"}')
               == {"apu": 20 * MIB, "hybrid-laptop": 410 * MIB})
    wait_until(lambda: stored('irate(loadline_gpu_utilization_seconds_total{device="0000:c5:00.0"}[1m])')
               == {"apu": pytest.approx(0.91, rel=0.1)})


def test_the_scrape_configuration_passes_promtool():
    result = run([require("promtool"), "check", "config", RESOURCES / "scrape.yml"])
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_unit_passes_systemd_analyze_and_its_options_work(exporter):
    unit = (RESOURCES / "loadline-exporter.service").read_text()
    served = exporter(*re.search(r'"LOADLINE_OPTIONS=(.*)"', unit)[1].split())
    [seconds] = served.scrape().values("loadline_interval_seconds")
    assert f"scrape_interval: {seconds:.0f}s" in (RESOURCES / "scrape.yml").read_text()

    Path("exporter.service").write_text(unit.replace("ExecStart=loadline-cli", f'ExecStart="{CLI}"'))
    result = run([require("systemd-analyze"), "verify", "./exporter.service"])
    assert result.returncode == 0 and "exporter.service" not in result.stdout + result.stderr, result.stderr


def test_the_recorder_serves_with_no_other_file_and_loads_no_tls_library(spawn):
    program = Path(shutil.copy(BUILD / "bin/loadline-cli", ".")).resolve()
    assert run([program, "record", "-o", "run.csv", "--", "true"]).returncode == 0
    server = spawn([program, "serve", "--listen", "127.0.0.1:0"])
    assert TICK in fetch(re.search(r"http://.*", server.stderr.readline())[0])
    assert not re.findall("libssl|libcrypto|libgnutls", run(["ldd", program]).stdout)
