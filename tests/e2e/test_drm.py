"""The real recorder on simulated machines with DRM GPUs."""

import signal

import pytest

from harness import TIMEOUT, cli, read_csv, record, run_cli, select, values, wait_for_text
from simulated_machine import SimulatedMachine

RADEON = "0000:03:00.0"
INTEL = "0000:00:02.0"
MIB = 2**20


@pytest.fixture
def machine(tmp_path):
    machine = SimulatedMachine(tmp_path / "machine")
    machine.add_process(500, "render")
    machine.add_gpu(RADEON, "amdgpu", gpu_busy_percent=87, mem_info_vram_used=3000 * MIB, mem_info_vram_total=2**34)
    return machine


def record_briefly(machine, *arguments):
    return record("--sysroot", machine.root, "--interval", "100ms", "--duration", "0.5", *arguments)


def start_recording(spawn, machine):
    recorder = spawn(cli("record", "--sysroot", machine.root, "--interval", "100ms", "-o", "live.csv"))
    wait_for_text("live.csv", "process.gpu.utilization")
    return recorder


def finish(recorder):
    recorder.send_signal(signal.SIGTERM)
    recorder.wait(TIMEOUT)
    return read_csv("live.csv")


def test_a_device_and_its_unwatched_processes_are_recorded_with_each_client_once(machine):
    machine.add_process(501, "worker", parent=500)
    for pid in (1, 500, 501):
        machine.set_client(pid, RADEON, 7, {"resident-vram": "2048 MiB", "resident-gtt": "512 KiB"})
    rows = record_briefly(machine)

    assert set(values(rows, "gpu.utilization", device=RADEON)) == {87}
    assert set(values(rows, "gpu.memory.used", device=RADEON)) == {3000 * MIB}
    assert set(values(rows, "gpu.memory.total", device=RADEON)) == {2**34}
    memory = {(row["pid"], row["process"], row["value"]) for row in select(rows, "process.gpu.memory")}
    assert memory == {("500", "render", str(2048 * MIB))}
    assert set(values(rows, "process.gpu.memory.system", pid=500)) == {512 * 1024}
    [no_engines] = select(rows, "process.gpu.utilization", pid=500)
    assert no_engines["value"] == "" and no_engines["note"].startswith("unsupported: ")


def test_engine_cycles_give_the_process_its_share_and_the_device_a_lower_bound(machine, spawn):
    def set_cycles(busy, total):
        machine.set_client(500, INTEL, 1, {"cycles-vcs": busy, "total-cycles-vcs": total, "engine-capacity-vcs": 2})

    machine.add_gpu(INTEL, "xe")
    set_cycles(1000, 50_000)
    recorder = start_recording(spawn, machine)
    set_cycles(1000 + 7500, 50_000 + 10_000)
    wait_for_text("live.csv", "process.gpu.utilization,37.5")
    rows = finish(recorder)

    assert set(values(rows, "process.gpu.utilization", pid=500, device=INTEL)) == {37.5}
    assert set(values(rows, "gpu.utilization", device=INTEL, note="lower-bound")) == {37.5}


def test_the_log_names_the_devices_taken_and_passed_over_and_a_bad_sensor_once(machine):
    machine.add_gpu("13800000.display", "nv_platform")
    machine.set_gpu_files(RADEON, {"mem_info_gtt_used": "garbage"})
    log = run_cli("record", "--verbose", "--sysroot", machine.root, "--interval", "100ms", "--duration", "1.2",
                  "-o", "out.csv").stderr
    for message in (f"GPU {RADEON}: amdgpu GPU, driver amdgpu", "13800000.display (driver nv_platform) is passed over",
                    "mem_info_gtt_used holds no possible value"):
        assert log.count(message) == 1, log


def test_a_gpu_that_goes_to_sleep_leaves_a_gap(machine, spawn):
    machine.set_client(500, RADEON, 7, {"engine-gfx": "5 ns"})
    recorder = start_recording(spawn, machine)
    machine.set_gpu_files(RADEON, {"power/runtime_status": "suspended"})
    wait_for_text("live.csv", "asleep")
    rows = finish(recorder)

    for metric in ("gpu.utilization", "process.gpu.utilization"):
        last = select(rows, metric, device=RADEON)[-1]
        assert (last["value"], last["note"]) == ("", "asleep: the GPU is suspended")


def test_a_gpu_is_recorded_from_when_it_is_plugged_in_and_is_a_gap_once_removed(machine, spawn):
    external = "0000:2e:00.0"
    machine.set_client(500, RADEON, 7, {"engine-gfx": "5 ns"})
    recorder = start_recording(spawn, machine)
    machine.add_gpu(external, "amdgpu", gpu_busy_percent=61, **{"hwmon/hwmon4/power1_input": 212_500_000})
    wait_for_text("live.csv", "gpu.power,212.5")
    machine.remove_gpu(external)
    wait_for_text("live.csv", "failed: the GPU was removed")
    rows = finish(recorder)

    assert set(values(rows, "gpu.power", device=external)) == {212.5}
    assert select(rows, "gpu.utilization", device=external)[-1]["note"] == "failed: the GPU was removed"
    assert select(rows, "gpu.utilization", device=RADEON)[-1]["value"] == "87"


def test_only_the_chosen_device_is_recorded(machine):
    machine.add_gpu(INTEL, "i915")
    rows = record_briefly(machine, "--device", RADEON)
    assert {row["device"] for row in select(rows, "gpu.utilization")} == {RADEON}


def test_doctor_names_the_device(machine):
    result = run_cli("doctor", "--sysroot", machine.root)
    assert f"amdgpu at {RADEON}" in result.stdout
