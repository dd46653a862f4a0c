"""The real recorder, with the fake NVML found as the real one would be."""

import json
import os
from pathlib import Path

import pytest

from harness import (BUILD, REPOSITORY, TIMEOUT, cli, parse_csv, python, read_csv, record, run, run_cli, select,
                     values, wait_for_text)

MIB = 2**20
UNSEEN_PID = 2**22 - 1
TWO_GPUS = REPOSITORY / "tests/support/fake_nvml/scenarios/two_gpus.json"
IN_PID_NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"]
# Like CUDA, it opens every GPU before the driver lists it. It ends once its use is recorded.
CUDA_JOB = """
import os, pathlib, time
held = [open(name, "w") for name in ("dev/nvidia0", "dev/nvidia1")]
pathlib.Path("pid").write_text(str(os.getpid()))
os.replace("started.json", os.environ["LOADLINE_FAKE_NVML"])
while "process.gpu.utilization,88" not in pathlib.Path("live.csv").read_text():
    time.sleep(0.05)
"""


@pytest.fixture
def simulate(monkeypatch, tmp_path):
    """Sets the scenario, also for a recorder that is already running."""
    path = tmp_path / "scenario.json"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "fake-nvml"), prepend=os.pathsep)
    monkeypatch.setenv("LOADLINE_FAKE_NVML", str(path))

    def write(**scenario):
        path.with_suffix(".new").write_text(json.dumps(scenario))
        path.with_suffix(".new").replace(path)

    return write


@pytest.fixture
def job(spawn, tmp_path):
    """It holds a GPU's device file open, without which it would get no name in a container."""
    device = tmp_path / "dev/nvidia0"
    device.parent.mkdir()
    with device.open("w") as held:
        return spawn(python("input()"), pass_fds=[held.fileno()])


def record_until(spawn, *steps, arguments=()):
    """Records while running each step that is a function and waiting for each that is text."""
    recorder = spawn(cli("record", "--interval", "100ms", "-o", "live.csv", *arguments))
    for step in steps:
        if callable(step):
            step()
        else:
            wait_for_text("live.csv", step)
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    return read_csv("live.csv")


def test_devices_and_their_processes_reach_the_csv(simulate, spawn, job):
    trainer = {"pid": job.pid, "compute_mib": 20480, "graphics_mib": 100, "utilization": 88}
    simulate(gpus=[
        {"uuid": "GPU-a", "utilization": 93, "memory_total_mib": 81559, "memory_reserved_mib": 479,
         "processes": [trainer]},
        {"uuid": "GPU-b"},
    ])
    rows = record_until(spawn, "process.gpu.utilization")

    assert set(values(rows, "gpu.utilization", device="GPU-a")) == {93}
    assert set(values(rows, "gpu.memory.used", device="GPU-a")) == {20480 * MIB}
    assert set(values(rows, "gpu.memory.total", device="GPU-a")) == {81559 * MIB}
    name = Path(f"/proc/{job.pid}/comm").read_text().strip()
    assert set(values(rows, "process.gpu.memory", device="GPU-a", pid=job.pid, process=name)) == {20480 * MIB}
    assert set(values(rows, "process.gpu.utilization", device="GPU-a", pid=job.pid)) == {88}


def test_a_pid_that_is_not_in_proc_is_recorded_with_no_name(simulate, spawn):
    """Apart from the test above, because in a container such a PID casts doubt on all others."""
    simulate(gpus=[{"uuid": "GPU-b", "processes": [{"pid": UNSEEN_PID, "compute_mib": None}]}])
    rows = record_until(spawn, "process.gpu.memory")
    [unknown] = select(rows, "process.gpu.memory", device="GPU-b", pid=UNSEEN_PID)
    assert (unknown["process"], unknown["started_s"], unknown["value"]) == ("", "", "")
    assert unknown["note"].startswith("unsupported: ")


def test_a_lost_gpu_is_one_gap_and_the_other_goes_on(simulate, spawn):
    def lose_the_first():
        simulate(gpus=[{"uuid": "GPU-a", "errors": {"*": 15}}, {"uuid": "GPU-b", "utilization": 62}])

    simulate(gpus=[{"uuid": "GPU-a", "utilization": 40}, {"uuid": "GPU-b", "utilization": 61}])
    rows = record_until(spawn, "gpu.utilization,40", lose_the_first, "the GPU is lost", "gpu.utilization,62")

    assert set(values(rows, "gpu.utilization", device="GPU-a")) == {40}
    assert len([row for row in select(rows, "gpu.utilization", device="GPU-a") if "lost" in row["note"]]) == 1
    assert values(rows, "gpu.utilization", device="GPU-b")[-1] == 62


def test_a_call_that_hangs_holds_up_neither_other_sources_nor_quitting(simulate, spawn):
    def hang():
        simulate(gpus=[{"uuid": "GPU-a"}], delays_ms={"*": 10 * TIMEOUT * 1000})

    simulate(gpus=[{"uuid": "GPU-a", "utilization": 40}])
    rows = record_until(spawn, "gpu.utilization,40", hang, "gpu.utilization,,%,late",
                        arguments=["--pid", os.getpid()])

    late = select(rows, "gpu.utilization", device="GPU-a")[-1]
    assert late["note"].startswith("late")
    assert values(rows, "process.memory.rss", pid=os.getpid(), elapsed_s=late["elapsed_s"])


def test_slow_queries_on_eight_gpus_are_made_less_often_than_quick_ones(simulate, tmp_path):
    calls = tmp_path / "calls"
    lists = {f"nvmlDeviceGet{kind}RunningProcesses_v2": 4.5 for kind in ("Compute", "Graphics", "MPSCompute")}
    simulate(gpus=[{"sensors": {"pcie_rx_kb": 1, "pcie_tx_kb": 1}}] * 8, log=str(calls),
             delays_ms={"nvmlDeviceGetPcieThroughput": 20, **lists})
    record("--interval", "250ms", "--duration", "4s")

    made = calls.read_text().splitlines()
    # 5 % of the time pays for one round of PCIe in 6.4 s, and for one of the lists in 2.2 s after the first two.
    assert made.count("nvmlDeviceGetPcieThroughput 0") == 2
    assert made.count("nvmlDeviceGetComputeRunningProcesses_v2 0") <= 3
    assert made.count("nvmlDeviceGetUtilizationRates 0") > 3


def test_recording_starts_with_late_gaps_while_the_driver_does_not_answer(simulate, spawn):
    simulate(gpus=[{"uuid": "GPU-a"}], delays_ms={"nvmlInit_v2": 10 * TIMEOUT * 1000})
    rows = record_until(spawn, "gpu.utilization,,%,late", arguments=["--device", "0"])
    assert {row["note"] for row in select(rows, "gpu.utilization")} == {"late: the GPU driver is still starting"}


def test_doctor_does_not_take_a_slow_driver_for_no_gpu(simulate):
    simulate(gpus=[{"uuid": "GPU-a"}], delays_ms={"nvmlInit_v2": 10 * TIMEOUT * 1000})
    text = run_cli("doctor").stdout
    assert "A GPU driver is still starting" in text and "No GPU" not in text


@pytest.mark.parametrize("listed_pid", [UNSEEN_PID, 1])
def test_a_job_in_a_pid_namespace_gets_the_figures_of_the_only_pid_that_fits(simulate, tmp_path, listed_pid):
    """The driver gives the host's PID, or 1 as under gVisor. GPU-b is busy with another container's work."""
    if os.geteuid() != 0 or run([*IN_PID_NAMESPACE, "true"]).returncode != 0:
        pytest.skip("needs privilege: to make a PID namespace")

    def scenario(*users):
        return {"gpus": [{"uuid": "GPU-a", "processes": users}, {"uuid": "GPU-b", "utilization": 100}]}

    simulate(**scenario())
    Path("started.json").write_text(json.dumps(scenario({"pid": listed_pid, "compute_mib": 5000, "utilization": 88})))
    Path("dev").mkdir()
    result = run([*IN_PID_NAMESPACE, *cli("record", "--interval", "100ms", "-o", "live.csv", "--", *python(CUDA_JOB))],
                 env={**os.environ, "CUDA_VISIBLE_DEVICES": "0", "XDG_STATE_HOME": str(tmp_path)})
    assert result.returncode == 0, result.stderr

    rows = read_csv("live.csv")
    job = Path("pid").read_text()
    shares = select(rows, "process.gpu.utilization", pid=job)
    assert {(row["device"], row["value"], row["note"]) for row in shares if row["value"]} == {
        ("GPU-a", "88", "approximate")}
    assert set(values(rows, "process.gpu.memory", pid=job)) == {5000 * MIB}
    assert not select(rows, "process.gpu.memory", pid=1) + select(rows, "process.gpu.memory", device="GPU-b")

    log = "".join(file.read_text() for file in tmp_path.rglob("*.log"))
    assert "NVML 12.550.54.14 from " + str((BUILD / "fake-nvml/libnvidia-ml.so.1").resolve()) in log
    assert log.count("found GPU-a") == log.count("GPU-a: unsupported: the NVIDIA driver does not report fan speed") == 1

    sources = json.loads(run([*IN_PID_NAMESPACE, *cli("doctor", "--json")]).stdout)["sources"]
    assert [each["status"] for each in sources if each["id"] == "gpu-process"] == ["partial"]


@pytest.mark.parametrize("scenario, cause", [({"stub": True}, "stub"), ({"errors": {"nvmlInit_v2": 18}}, "versions")])
def test_a_broken_driver_is_explained_and_standard_output_stays_clean(simulate, scenario, cause):
    simulate(**scenario)
    result = run_cli("record", "--interval", "100ms", "--duration", "1s", "-o", "-")
    assert result.returncode == 0
    [gap] = select(parse_csv(result.stdout), "gpu.utilization", device="")
    assert gap["value"] == "" and gap["note"].startswith("failed: ") and cause in gap["note"]

    [source] = [each for each in json.loads(run_cli("doctor", "--json").stdout)["sources"] if each["id"] == "nvidia"]
    assert source["status"] == "failed" and cause in source["detail"] and source["remedy"]


def test_a_source_that_is_switched_off_is_not_called(simulate, tmp_path):
    calls = tmp_path / "calls"
    simulate(gpus=[{"processes": [{"pid": UNSEEN_PID, "compute_mib": 1}]}], log=str(calls))
    record("--duration", "300ms", "--without", "nvidia")
    assert not calls.exists()
    record("--duration", "300ms", "--without", "gpu-process")
    assert "nvmlDeviceGetUtilizationRates" in calls.read_text() and "Process" not in calls.read_text()


def test_the_two_gpu_scenario_shows_a_job_on_both_as_it_grows(simulate, spawn, job, monkeypatch):
    simulate(**json.loads(TWO_GPUS.read_text()))
    monkeypatch.setenv("TRAINER_PID", str(job.pid))
    rows = record_until(spawn, f"gpu.memory.used,{41800 * MIB}")

    assert len({row["device"] for row in select(rows, "process.gpu.memory", pid=job.pid)}) == 2
