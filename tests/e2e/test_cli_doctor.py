import json
import os
from pathlib import Path

from harness import BUILD, record, run_cli, select

REASONS = {"unsupported", "denied", "asleep", "failed", "late", "partial"}


def doctor_json(*arguments):
    result = run_cli("doctor", "--json", *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


def test_every_source_works_or_says_why_not():
    report = doctor_json()
    sources = {source["id"]: source for source in report["sources"]}
    assert report["version"] == 1
    assert set(sources) == {"process", "thread", "host", "limits", "pss", "nvidia", "drm", "gpu-process", "dram",
                            "counters", "probe"}
    assert [sources[name]["status"] for name in ("process", "thread", "host")] == ["ok"] * 3
    for source in sources.values():
        assert set(source) == {"id", "status", "detail", "remedy"}
        assert source["status"] == "ok" or (source["status"] in REASONS and source["detail"])


def test_empty_sysroot_has_no_source_that_reads_it():
    statuses = {source["id"]: source["status"] for source in doctor_json("--sysroot", ".")["sources"]}
    assert {statuses[name] for name in ("process", "host", "drm", "dram")} <= REASONS


def test_text_says_what_the_json_says():
    report, text = doctor_json("--sysroot", "."), run_cli("doctor", "--sysroot", ".").stdout
    lines = [line.split(maxsplit=2) for line in text.splitlines()]
    for source in report["sources"]:
        assert [source["id"], source["status"], source["detail"]] in lines
        assert source["remedy"] in text
    assert report["log"] in text


def test_log_is_in_the_state_folder_and_verbose_copies_it():
    result = run_cli("doctor", "--json", "--verbose")
    log = Path(json.loads(result.stdout)["log"])
    assert log == Path(os.environ["XDG_STATE_HOME"], "loadline/loadline-cli.log")
    assert "doctor" in result.stderr
    assert log.read_text() == result.stderr


def test_works_with_nowhere_to_log(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", "/dev/null")
    assert doctor_json()["log"] is None


def test_index_of_a_device_is_what_the_device_option_takes(monkeypatch):
    gpus = [{"uuid": "GPU-late", "name": "Second", "pci": "0000:f5:00.0"},
            {"uuid": "GPU-early", "name": "First", "pci": "0000:f1:00.0"}]
    Path("gpus.json").write_text(json.dumps({"gpus": gpus}))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "fake-nvml"))
    monkeypatch.setenv("LOADLINE_FAKE_NVML", "gpus.json")
    [device] = [device for device in doctor_json()["devices"] if device["id"] == "GPU-late"]
    assert (device["name"], device["pci_address"]) == ("Second", "0000:f5:00.0")
    assert f"  {device['index']:<2} Second" in run_cli("doctor").stdout
    rows = record("--device", device["index"], "--duration", "500ms")
    assert {row["device"] for row in select(rows, "gpu.memory.total")} == {"GPU-late"}


def test_mig_instances_follow_their_gpu_and_errors_reach_a_trace(monkeypatch):
    gpus = [{"uuid": "GPU-a", "pci": "0000:f1:00.0", "mig": [{"uuid": "MIG-1", "name": "Slice"}]},
            {"uuid": "GPU-b", "pci": "0000:f5:00.0", "xids": [{"xid": 79, "at": 0}]}]
    Path("gpus.json").write_text(json.dumps({"gpus": gpus}))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "fake-nvml"))
    monkeypatch.setenv("LOADLINE_FAKE_NVML", "gpus.json")
    whole, part, other = [device for device in doctor_json()["devices"] if device["id"] in ("GPU-a", "MIG-1", "GPU-b")]
    assert (whole["parent"], part["parent"], other["index"]) == (None, "GPU-a", whole["index"] + 1)
    assert f" {whole['index']}.0  Slice" in run_cli("doctor").stdout

    assert run_cli("record", "--duration", "2s", "-o", "run.json").returncode == 0
    events = json.loads(Path("run.json").read_text())
    assert [event["name"][:13] for event in events if event.get("cat") == "device"] == ["GPU-b: Xid 79"]
