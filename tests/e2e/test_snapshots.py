"""`doctor --snapshot` saves the drivers' answers and nothing personal, and the real collectors can be run on them."""

import json
import os
import signal
import socket
import statistics
import struct
import tomllib
from bisect import bisect_right
from pathlib import Path
from types import SimpleNamespace

import pytest

from described_machine import DescribedMachine, machine_names
from harness import BUILD, TIMEOUT, cli, run, run_cli, wait_for_text
from save_snapshots import SNAPSHOTS
from test_machines import differences

FIXTURES = sorted(SNAPSHOTS.glob("*.jsonl"))
SAVED = Path("saved.jsonl")


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def write(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def take(*arguments, duration="1250ms", **options):
    result = run_cli("doctor", "--snapshot", SAVED, "--duration", duration, *arguments, **options)
    assert result.returncode == 0, result.stderr
    return parse(SAVED.read_text())


def with_nvml(scenario):
    Path("nvml.json").write_text(json.dumps(scenario))
    Path("empty").mkdir()
    return {**os.environ, "LD_LIBRARY_PATH": str(BUILD / "fake-nvml"), "LOADLINE_FAKE_NVML": "nvml.json"}


def replay(path, *interval_ms):
    result = run([BUILD / "bin/loadline-replay", path, *map(str, interval_ms)])
    assert result.returncode == 0, result.stderr
    return parse(result.stdout)


def readings(lines):
    return {(line["metric"], line["device"], line["pid"], line["part"], line["note"]): line["values"]
            for line in lines if "metric" in line}


def statuses(lines):
    return {line["source"]: line["statuses"] for line in lines if "source" in line}


def csv_rows(lines):
    return [{"metric": metric, "device": device, "pid": str(pid or ""), "part": part, "note": note, "value": str(value)}
            for (metric, device, pid, part, note), values in readings(lines).items() for value in values or [""]]


def assert_same_readings(saved, replayed):
    """Loadline's own clock readings are not saved, so a rate may differ a little, and a paced query may be made once
    more, after the last answer."""
    assert [line for line in replayed if "gpu" in line] == [line for line in saved if "gpu" in line]
    assert statuses(replayed) == statuses(saved)
    saved, replayed = readings(saved), readings(replayed)
    assert replayed.keys() == saved.keys()
    for series, values in saved.items():
        if values:
            answered = replayed[series][:-1] if len(replayed[series]) > len(values) else replayed[series]
            assert 0.98 * min(values) <= statistics.median(answered) <= 1.02 * max(values), series


def reversed_within_ticks(lines):
    """The same answers, as a collector that asked in the opposite order would have got them."""
    ticks = sorted(tick for line in lines for tick in line.get("ticks_us", []))
    last = {}
    for at in sorted(at for line in lines for at in line.get("at_us", [])):
        last[bisect_right(ticks, at)] = at
    return [{**line, "at_us": [ticks[bisect_right(ticks, at) - 1] + last[bisect_right(ticks, at)] - at
                               for at in line["at_us"]]} if "ask" in line else line for line in lines]


@pytest.mark.parametrize("snapshot", FIXTURES, ids=lambda path: path.stem)
def test_a_saved_snapshot_gives_its_expected_readings(snapshot):
    saved, expected = parse(snapshot.read_text()), snapshot.with_suffix(".toml")
    if not expected.exists():
        assert_same_readings(saved, replay(snapshot))
        return
    machine = SimpleNamespace(description=tomllib.loads(expected.read_text()))
    assert machine.description["recorded"]
    write(Path("reversed.jsonl"), reversed_within_ticks(saved))
    for arguments in ([snapshot], [snapshot, 110], [snapshot, 400], ["reversed.jsonl"]):
        assert not list(differences(machine, csv_rows(replay(*arguments)))), arguments


@pytest.mark.parametrize("name", machine_names())
def test_a_fresh_snapshot_replays_to_the_readings_that_it_holds(name, tmp_path):
    machine = DescribedMachine(name, tmp_path / "machine")
    machine.add_memory_channel(0, read=3e9, write=1e9)
    saved = take("--sysroot", machine.root, env=machine.environment(BUILD))
    assert {line["gpu"] for line in saved if "gpu" in line} == machine.description["names"].keys()
    assert_same_readings(saved, replay(SAVED))


def test_the_readings_come_from_the_saved_answers_and_follow_their_times():
    scenario = {"gpus": [{"uuid": "GPU-a", "utilization": 97, "sensors": {"memory_activity": 41}}]}
    saved = take("--sysroot", "empty", env=with_nvml(scenario))
    [calls] = [line for line in saved if line.get("ask") == "nvmlDeviceGetUtilizationRates"]
    assert calls["out"] == [[97, 41]]
    source = next(line for line in saved if line.get("source") == "nvidia")
    start = source["ticks_us"][-1]
    source["ticks_us"] += [start + seconds * 10**6 for seconds in range(10, 70, 10)]
    write(SAVED, [*saved, *({**calls, "out": [[load, 41]], "at_us": [start + seconds * 10**6], "took_us": [30]}
                            for seconds, load in ((20, 15), (50, 60)))])
    loads = readings(replay(SAVED, 1000))["gpu.utilization", "GPU-a", 0, "", ""]
    assert list(dict.fromkeys(loads)) == [97, 15, 60]
    assert loads.count(15) == pytest.approx(25, abs=1)  # From halfway after the last 97 to halfway before the 60.


def test_each_call_has_its_time():
    scenario = {"gpus": [{"uuid": "GPU-a"}], "delays_ms": {"nvmlInit_v2": 300}}
    calls = {line["ask"]: line for line in take("--sysroot", "empty", env=with_nvml(scenario)) if "ask" in line}
    assert calls["nvmlInit_v2"]["took_us"][0] >= 300_000
    assert calls["nvmlDeviceGetUUID"]["at_us"][0] >= calls["nvmlInit_v2"]["at_us"][0] + 300_000


@pytest.mark.parametrize("function", ["nvmlInit_v2", "nvmlDeviceGetUtilizationRates"])
def test_a_hung_driver_is_named_and_the_rest_is_saved(function):
    environment = with_nvml({"gpus": [{"uuid": "GPU-a"}], "delays_ms": {function: 10**6}})
    result = run_cli("doctor", "--snapshot", SAVED, "--duration", "500ms", "--sysroot", "empty", env=environment)
    assert result.returncode == 0 and "No answer after" in result.stderr and function in result.stderr
    saved = parse(SAVED.read_text())
    assert [line["ask"] for line in saved if None in line.get("took_us", [])] == [function]
    assert statuses(replay(SAVED))["dram"] == statuses(saved)["dram"] != []


def test_ctrl_c_saves_what_there_is(spawn):
    environment = with_nvml({"gpus": [{"uuid": "GPU-a"}], "log": "calls.txt"})
    doctor = spawn(cli("doctor", "--snapshot", SAVED, "--duration", "5m", "--sysroot", "empty"), env=environment)
    wait_for_text("calls.txt", "nvmlDeviceGetUtilizationRates")
    doctor.send_signal(signal.SIGINT)
    assert doctor.wait(TIMEOUT) == 0
    assert '"text":"GPU-a"' in SAVED.read_text()


def test_this_machine_is_saved_without_its_names_and_a_file_is_replaced_only_with_force():
    SAVED.write_text("mine")
    result = run_cli("doctor", "--snapshot", SAVED)
    assert (result.returncode, SAVED.read_text()) == (1, "mine") and "--force" in result.stderr
    saved = take("--force", env={**os.environ, "TOKEN": "planted-variable"})
    assert statuses(saved).keys() >= {"nvidia", "drm", "dram"}
    assert statuses(replay(SAVED)) == statuses(saved)
    text = SAVED.read_text()
    assert not [name for name in ("planted", f'"{socket.gethostname()}', os.getcwd(), str(BUILD)) if name in text]


@pytest.mark.parametrize("arguments", [
    ["--duration", "1s"], ["--force"], ["--snapshot", "x", "--json"], ["--snapshot", "x", "--duration", "0"],
    ["--snapshot", "x", "--duration", "1h"],
])
def test_wrong_usage_writes_nothing(arguments):
    assert run_cli("doctor", *arguments).returncode == 2
    assert not os.listdir()


def smbios(kind, fields, *strings):
    """One structure of DMTF DSP0134."""
    return struct.pack("<BBH", kind, 4 + len(fields), 0) + fields + b"".join(text + b"\0" for text in strings) + b"\0"


@pytest.mark.parametrize("memory_table", ["udev", "smbios"])
def test_nothing_personal_is_saved(memory_table, tmp_path):
    machine = DescribedMachine("rocm-node", tmp_path / "planted-folder")
    machine.add_process(4121, "planted) name")
    machine.set_client(4121, "0000:23:00.0", 9, {"client-name": "planted-client", "memory-vram": "2048 KiB"})
    machine.link("proc/4121/fd/20", "/home/planted-user/data.bin")
    machine.link("proc/4121/fd/21", "/home/planted-user/dev/nvidia-planted")
    machine.link("proc/4121/fd/22", "/srv/planted-chroot/dev/kfd")
    machine.link("proc/4121/exe", "/home/planted-user/python")
    for path, text in {
        "proc/4121/cmdline": "python\0--token\0planted-token",
        "proc/4121/environ": "CUDA_VISIBLE_DEVICES=0\0KEY=planted-key",
        "proc/4121/status": "Name:\tplanted-name\nNSpid:\t4121",
        "proc/4121/cgroup": "0::/user.slice/planted.scope",
        "proc/sys/kernel/hostname": "planted-host",
        "proc/cpuinfo": "processor\t: 0\nvendor_id\t: AuthenticAMD\nSerial\t\t: planted-cpu",
        "sys/devices/0000:23:00.0/serial_number": "planted-board",
        "sys/devices/0000:23:00.0/unique_id": "planted-id",
        "sys/fs/resctrl/mon_data/mon_L3_00/mbm_total_bytes": 5000,
        "sys/fs/resctrl/planted-group/mon_data/mon_L3_00/mbm_total_bytes": 7000,
    }.items():
        machine.write(path, text)
    if memory_table == "udev":
        fields = {"SIZE": 2**34, "LOCATOR": "DIMM_A1", "DATA_WIDTH": 64, "SPEED_MTS": 3200, "TYPE": "DDR4",
                  "SERIAL_NUMBER": "planted-dimm", "ASSET_TAG": "planted-tag"}
        machine.write("run/udev/data/+dmi:id", "E:ID_SERIAL=planted-machine\n" + "\n".join(
            f"E:MEMORY_DEVICE_0_{key}={value}" for key, value in fields.items()))
    else:
        module = struct.pack("<HHHHHBBBBBHHBBBB", 0, 0, 64, 64, 16384, 9, 0, 1, 2, 0x1a, 0, 3200, 3, 4, 5, 6)
        machine.write("sys/firmware/dmi/tables/DMI", "")
        (machine.root / "sys/firmware/dmi/tables/DMI").write_bytes(
            smbios(1, b"\1\0\0\2planted-uuid-16b", b"Maker", b"planted-machine")
            + smbios(17, module, b"DIMM_A1", b"BANK 0", b"Maker", b"planted-dimm", b"planted-tag", b"PART"))

    saved = take("--sysroot", machine.root, env=machine.environment(BUILD))
    text = SAVED.read_text() + "".join(bytes.fromhex(line.get("hex", "")).decode("latin-1") for line in saved)
    assert "planted" not in text
    for kept in ("DIMM_A1", "4121 (process) S", '"/dev/kfd"', "drm-memory-vram", "7000", "AuthenticAMD"):
        assert kept in text
    replayed = readings(replay(SAVED))
    assert {value for series, values in replayed.items() if series[0] == "dram.peak" for value in values} == {25.6e9}
    assert set(replayed["process.gpu.memory", "0000:23:00.0", 4121, "", ""]) == {48 * 2**30}


def test_the_folder_of_a_library_that_cannot_be_loaded_is_not_saved():
    Path("planted-folder").mkdir()
    Path("planted-folder/libnvidia-ml.so.1").write_text("no library")
    saved = take("--sysroot", ".", env={**os.environ, "LD_LIBRARY_PATH": str(Path("planted-folder").resolve())})
    assert "planted" not in SAVED.read_text()
    assert statuses(replay(SAVED)) == statuses(saved) and statuses(saved)["nvidia"][0]["status"] == "failed"
