"""NVML and the GPU counters: the real calls, against a fake nvml.dll and pdh.dll, and adapters in Wine's registry."""

import json
import os
import shutil
import statistics
from pathlib import Path

import pytest

from harness import parse_csv, run, select, values, wait_for_text
from wine import BUILD, CLI, PREFIX, cli, program, record, windows_path, wine

MIB = 1 << 20
SYSTEM = PREFIX / "drive_c/windows/system32"
NVSMI = PREFIX / "drive_c/Program Files/NVIDIA Corporation/NVSMI"
GEFORCE, TESLA, RADEON = "GPU-geforce", "GPU-tesla", "0001:c3:02.1"
ENUM = r"HKEY_LOCAL_MACHINE\System\CurrentControlSet\Enum"
# Instance, LUID, name, service, bus number, address. The Tesla is in TCC mode, so Windows has no adapter for it.
ADAPTERS = [
    (r"PCI\VEN_10DE&DEV_2684\1", 0xF814, "NVIDIA GeForce RTX 4090", "nvlddmkm", 0x17, 0),
    (r"PCI\VEN_1002&DEV_744C\1", 0x1_0000A2B0, "AMD Radeon™ RX 7900", "amdkmdag", 0x1C3, 0x2_0001),
    (r"SWD\REMOTEDISPLAYENUM\1", 0xBEEF, "Microsoft Remote Display Adapter", "WUDFRd", 0, 0),
]


def import_registry(lines, folder):
    file = folder / "changes.reg"
    file.write_text("\n".join(["Windows Registry Editor Version 5.00", *lines, ""]), encoding="utf-16")
    result = run(wine("reg", "import", windows_path(file)))
    assert result.returncode == 0, result.stdout


def registry_lines(instance, luid, name, service, bus, address):
    device, gpu = "a45c254e-df1c-4efd-8020-67d146a850e0", "60b193cb-5276-4d0f-96fc-f173abad3ec6"
    yield rf"[{ENUM}\{instance}]"
    yield '"ClassGUID"="{4d36e968-e325-11ce-bfc1-08002be10318}"'
    # The numbers are those of devpkey.h, and the types those of devpropdef.h.
    for group, number, kind, data in [
        (gpu, 2, 9, luid.to_bytes(8, "little")),
        (device, 2, 18, f"{name}\0".encode("utf-16-le")),
        (device, 6, 18, f"{service}\0".encode("utf-16-le")),
        (device, 23, 7, bus.to_bytes(4, "little")),
        (device, 30, 7, address.to_bytes(4, "little")),
    ]:
        yield rf"[{ENUM}\{instance}\Properties\{{{group}}}\{number:04X}]"
        yield f"@=hex({0xFFFF0000 | kind:x}):{data.hex(',')}"


@pytest.fixture(scope="module", autouse=True)
def adapters(wine_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("registry")
    import_registry([line for adapter in ADAPTERS for line in registry_lines(*adapter)], folder)
    yield
    import_registry([rf"[-{ENUM}\{adapter[0]}]" for adapter in ADAPTERS], folder)


@pytest.fixture
def install():
    """Puts a fake library into a folder of the prefix, until the test's end."""
    replaced = {}

    def copy(name, folder=SYSTEM):
        folder.mkdir(parents=True, exist_ok=True)
        target = folder / name
        replaced[target] = target.read_bytes() if target.exists() else None
        shutil.copy(BUILD / "fakes" / name, target)

    yield copy
    for target, content in replaced.items():
        target.unlink()
        if content is not None:
            target.write_bytes(content)


@pytest.fixture
def pid(spawn, monkeypatch):
    """The id of a process that both fakes say is on the GPUs."""
    number = int(spawn(wine(program("probed"))).stdout.readline().split()[0])
    Path("nvml.json").write_text(json.dumps({"gpus": [
        {"uuid": GEFORCE, "pci": "0000:17:00.0", "utilization": 93, "memory_used_mib": 900, "sensors": {"power_w": 250},
         "processes": [{"pid": number, "compute_mib": None, "utilization": 77}]},
        {"uuid": TESLA, "pci": "0000:65:00.0", "processes": [{"pid": number, "compute_mib": 300, "utilization": 12}]},
    ]}))
    monkeypatch.setenv("LOADLINE_FAKE_NVML", windows_path(Path.cwd() / "nvml.json"))
    return number


@pytest.fixture
def counters(install, pid, monkeypatch):
    """Installs the fake pdh.dll. Gives a function that sets the error of its collections."""
    geforce, radeon, software = (f"pid_{pid}_luid_{luid}_phys_0" for luid in (
        "0x00000000_0x0000F814", "0x00000001_0x0000A2B0", "0x00000000_0x00001111"))

    def memory(on_geforce, on_radeon):
        return {geforce: [on_geforce * MIB, 0], radeon: [on_radeon * MIB, 0], software: [MIB, 0]}

    def fail_with(error):
        Path("pdh.new").write_text(json.dumps({"error": error, "counters": {
            r"\GPU Engine(*)\Running Time": {
                f"{geforce}_eng_0_engtype_3D": [9e9, 4e6],
                f"{geforce}_eng_3_engtype_VideoDecode": [1, 1e6],
                f"{radeon}_eng_0_engtype_3D": [1, 2e6],
                f"{radeon}_eng_0_engtype_3D".replace(str(pid), "999996", 1): [1, 3e6],  # It has exited.
                f"{software}_eng_0_engtype_3D": [1, 9e6],
            },
            r"\GPU Process Memory(*)\Local Usage": memory(700, 200),
            r"\GPU Process Memory(*)\Non Local Usage": memory(50, 8),
            r"\GPU Process Memory(*)\Dedicated Usage": memory(750, 200),
            r"\GPU Adapter Memory(*)\Dedicated Usage": {"luid_0x00000001_0x0000A2B0_phys_0": [512 * MIB, 0]},
        }}))
        os.replace("pdh.new", "pdh.json")

    install("pdh.dll")
    fail_with(0)
    monkeypatch.setenv("LOADLINE_FAKE_PDH", windows_path(Path.cwd() / "pdh.json"))
    monkeypatch.setenv("WINEDLLOVERRIDES", os.environ["WINEDLLOVERRIDES"] + ";pdh=n")
    return fail_with


def sources(doctor, **options):
    result = run(doctor, **options)
    assert result.returncode == 0, result.stderr
    return {source["id"]: source for source in json.loads(result.stdout)["sources"]}


def rows_so_far():
    return parse_csv(Path("out.csv").read_bytes().rpartition(b"\n")[0].decode())


def devices(rows):
    return {row["device"] for row in rows if "gpu." in row["metric"]} - {""}


def typical(rows, metric, **columns):
    return pytest.approx(statistics.median(values(rows, metric, **columns)), rel=0.15)


def test_each_gpu_is_one_device_and_its_processes_come_from_one_source(install, counters, pid):
    install("nvml.dll")
    rows = record("--duration", "2s")
    assert devices(rows) == {GEFORCE, TESLA, RADEON}
    assert {row["process"] for row in select(rows, "process.gpu.memory")} == {"probed.exe"}
    assert values(rows, "process.memory.rss", pid=pid), "a GPU's process is watched"

    assert set(values(rows, "gpu.utilization", device=GEFORCE)) == {93}
    assert set(values(rows, "gpu.power", device=GEFORCE)) == {250}
    assert typical(rows, "process.gpu.utilization", device=GEFORCE, pid=pid) == 40
    assert typical(rows, "process.gpu.engine.utilization", device=GEFORCE, part="videodecode") == 10
    assert {row["value"] for row in select(rows, "process.gpu.memory", device=GEFORCE)} == {str(700 * MIB)}
    assert set(values(rows, "process.gpu.memory.system", device=GEFORCE)) == {50 * MIB}

    assert set(values(rows, "process.gpu.memory", device=TESLA, pid=pid)) == {300 * MIB}
    assert 12 in values(rows, "process.gpu.utilization", device=TESLA)

    assert typical(rows, "gpu.utilization", device=RADEON) == 50
    assert typical(rows, "process.gpu.utilization", device=RADEON) == 20
    assert set(values(rows, "gpu.memory.used", device=RADEON)) == {512 * MIB}


def test_a_process_that_barely_uses_a_gpu_is_recorded_there_but_not_watched(install, pid):
    install("nvml.dll")
    Path("nvml.json").write_text(json.dumps({"gpus": [
        {"uuid": TESLA, "processes": [{"pid": pid, "compute_mib": 30, "utilization": 2}]}]}))
    rows = record("--duration", "2s")
    assert set(values(rows, "process.gpu.memory", pid=pid)) == {30 * MIB}
    assert not select(rows, "thread.cpu")


def test_a_slow_nvml_gives_its_gpu_no_second_name(install, counters, spawn):
    install("nvml.dll")
    scenario = Path("nvml.json")
    scenario.write_text(json.dumps({**json.loads(scenario.read_text()), "delays_ms": {"nvmlInit_v2": 1000}}))
    spawn(cli("record", "-o", "out.csv"))
    wait_for_text("out.csv", f"process.gpu.memory,{700 * MIB}")
    assert devices(rows_so_far()) <= {GEFORCE, TESLA, RADEON}


def test_counters_that_fail_give_gaps_and_need_no_nvml(install, counters, spawn):
    install("nvml.dll")
    spawn(cli("record", "--without", "nvidia", "--device", "17:00.0", "-o", "out.csv"))
    wait_for_text("out.csv", f"process.gpu.memory,{700 * MIB}")
    counters(0xC0000BC6)
    wait_for_text("out.csv", "process.gpu.memory,,B,failed: PDH gave error 0xc0000bc6")
    assert devices(rows_so_far()) == {"0000:17:00.0"}


def test_without_counters_a_process_has_nvmls_utilization_and_a_gap_for_memory(install, pid):
    install("nvml.dll", NVSMI)
    rows = record("--duration", "1s")
    assert 77 in values(rows, "process.gpu.utilization", device=GEFORCE, pid=pid)
    assert [(row["value"], row["note"]) for row in select(rows, "process.gpu.memory", device=GEFORCE)] == [
        ("", "unsupported: the NVIDIA driver does not report a process's memory for this GPU")]
    assert [(row["value"], row["note"]) for row in select(rows, "gpu.utilization", device=RADEON)] == [
        ("", "unsupported: Windows has no GPU performance counters here")]


def test_no_library_is_loaded_from_a_folder_of_the_user(counters, monkeypatch):
    (SYSTEM / "pdh.dll").write_bytes(b"")
    for folder in ("beside", "current", "on_path", "programs/NVIDIA Corporation/NVSMI"):
        shutil.copytree(BUILD / "fakes", folder)
    here = Path.cwd()
    monkeypatch.setenv("WINEPATH", windows_path(here / "on_path"))
    shutil.copy(CLI, "beside")
    programs = windows_path(here / "programs")
    found = sources(wine("cmd", "/c", rf"set ProgramFiles={programs}&& set ProgramW6432={programs}&& "
                                      r"..\beside\loadline-cli.exe doctor --json"), cwd="current")
    assert found["nvidia"]["detail"] == "there is an NVIDIA GPU, but nvml.dll was not found"
    assert "System32" in found["nvidia"]["remedy"]
    assert found["gpu-process"]["status"] == "unsupported"


def test_a_damaged_nvml_is_named(install):
    install("nvml.dll")
    (SYSTEM / "nvml.dll").write_text("This is no library.")
    nvidia = sources(cli("doctor", "--json"))["nvidia"]
    assert nvidia["status"] == "failed"
    assert nvidia["detail"].lower().startswith(r"the nvidia library does not load: c:\windows\system32\nvml.dll: ")
