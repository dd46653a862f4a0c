"""The commands of loadline-cli.exe, and its files."""

import json
import os
import re
import signal
import zipfile
from pathlib import Path

import harness
import pytest
from harness import REPOSITORY, TIMEOUT, parse_csv, read_csv, run, values, wait_for_text
from wine import CLI, cli, run_binary, run_cli, wine

NAME = "Мой прогон é 測試 🚀"


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    path = tmp_path_factory.mktemp("capture") / f"{NAME}.loadline"
    result = run_cli("record", "--interval", "50ms", "--duration", "1.2s", "--name", "services.exe", "-o", path)
    assert result.returncode == 0, result.stderr
    assert NAME in result.stderr
    return path


@pytest.mark.parametrize("arguments", [
    ["export", "-o", "-"],
    ["export", "-o", "-", "--wide"],
    ["export", "-o", "-", "--format", "trace"],
    ["report"],
], ids=" ".join)
def test_linux_reads_a_capture_as_windows_does(capture, arguments):
    here, there = run_binary(harness.cli(*arguments, capture)), run_binary(cli(*arguments, capture))
    assert (here.returncode, here.stderr, there.returncode, there.stderr) == (0, b"", 0, b"")
    assert b"services.exe" in here.stdout
    assert there.stdout == here.stdout


def test_windows_compares_a_capture_from_linux_as_linux_does(capture):
    assert harness.run_cli("record", "--duration", "600ms", "-o", "linux.loadline").returncode == 0
    here, there = (run(command("compare", "--json", "linux.loadline", capture)) for command in (harness.cli, cli))
    assert (there.returncode, there.stderr) == (0, "")
    rows = [[(row["series"], row["phase"]) for row in json.loads(one.stdout)["differences"]] for one in (here, there)]
    assert rows[0] and rows[0] == rows[1]


def test_standard_streams_carry_a_capture_unchanged(capture):
    piped = run_binary(cli("export", "-", "-o", "-", "--format", "capture"), capture.read_bytes())
    assert (piped.returncode, piped.stderr) == (0, b"")
    Path("piped.loadline").write_bytes(piped.stdout)
    copied, original = (harness.run_cli("export", path, "-o", "-").stdout for path in ("piped.loadline", capture))
    assert values(parse_csv(original), "cpu.utilization")
    assert copied == original


def test_an_export_replaces_a_file_only_with_force(capture):
    target = Path(NAME, f"{NAME}.csv")
    target.parent.mkdir()
    target.write_text("old")
    arguments = ["export", capture, "-o", f"{NAME}\\{NAME}.csv"]
    refused = run_cli(*arguments)
    assert (refused.returncode, target.read_text()) == (1, "old")
    assert refused.stderr == f"loadline-cli: {NAME}\\{NAME}.csv already exists; --force replaces it\n"

    assert run_cli(*arguments, "--force", "--metric", "CPU.[t-v]*a?ion").returncode == 0
    assert {row["metric"] for row in read_csv(target)} == {"cpu.utilization"}
    assert os.listdir(NAME) == [target.name]


def test_an_export_does_not_replace_its_input(capture):
    result = run_cli("export", capture, "-o", capture.with_stem(NAME.upper()), "--force")
    assert (result.returncode, "the output would overwrite the input" in result.stderr) == (1, True), result.stderr


def test_a_console_gets_text_whatever_its_code_page(spawn):
    screen, terminal = os.openpty()  # Wine makes a console of it.
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as written:
        spawn(cli("report", "прогон.csv"), stdin=written, stdout=written, stderr=written)
        text = b""
        while b"found" not in text:
            text += shown.read(4096)
    assert "прогон.csv" in text.decode()


def test_ctrl_c_ends_a_recording_and_leaves_it_whole(spawn):
    Path("out.csv").write_text("old\n" * 100_000)
    recorder = spawn(cli("record", "-o", "out.csv", "--force"))
    wait_for_text("out.csv", "cpu.utilization")
    recorder.send_signal(signal.SIGINT)  # Wine makes a CTRL_C_EVENT of it.
    _, errors = recorder.communicate(timeout=TIMEOUT)
    assert (recorder.returncode, errors.startswith("loadline-cli: recorded ")) == (0, True), errors
    assert values(read_csv("out.csv"), "cpu.utilization")


def test_doctor_names_its_log_in_the_users_folder():
    result = run(wine("cmd", "/c", f"set LOCALAPPDATA={NAME}&& Z:{CLI} doctor --json".replace("/", "\\")))
    assert result.returncode == 0, result.stderr
    document = json.loads(result.stdout)
    assert {source["id"]: source["status"] for source in document["sources"]}["process"] == "ok"
    assert document["log"] == f"{NAME}\\Loadline\\loadline-cli.log"
    assert "doctor" in Path(NAME, "Loadline/loadline-cli.log").read_text()


@pytest.mark.parametrize("arguments, status, message", [
    (["agent"], 2, "agent is for Linux only"),
    (["serve"], 2, "serve is for Linux only"),
    (["doctor", "--measure-dram"], 2, "--measure-dram is for Linux only"),
    (["doctor", "--sysroot", "."], 2, "--sysroot is for Linux only"),
    (["record", "-o", "a.csv", "--dram-sudo"], 2, "--dram-sudo is for Linux only"),
    (["record", "-o", "a.csv", "--cgroup", "/job"], 2, "--cgroup is for Linux only"),
    (["record", "-o", "nowhere\\a.csv"], 1, "cannot write to nowhere\\a.csv: Path not found"),
    (["record", "-o", "run 12:30.csv"], 1, "cannot write to run 12:30.csv: a file's name cannot hold a colon"),
    (["report", f"{NAME}.csv"], 1, f"cannot read {NAME}.csv: File not found"),
    (["report", "."], 1, "cannot read .: Is a directory"),
])
def test_what_cannot_be_done_is_named(arguments, status, message):
    result = run_cli(*arguments)
    assert (result.returncode, result.stdout, os.listdir()) == (status, "", [])
    assert re.fullmatch(f"loadline-cli: {re.escape(message)}.*\n", result.stderr)


def test_the_zip_holds_one_program_that_needs_only_windows():
    version = harness.run_cli("--version").stdout.split()[1]
    name = f"loadline-cli-{version}-windows-x86_64"
    with zipfile.ZipFile(REPOSITORY / f"build/dist/{name}.zip") as archive:
        archive.extractall(NAME)
    folder = Path(NAME, name)
    assert {path.stem for path in folder.glob("licenses/*") if path.stat().st_size > 500} == {
        "cli11", "fmt", "howardhinnant_date", "loadline_probe", "mingw-w64", "nlohmann_json", "rapidjson", "spdlog",
        "utfcpp", "zstd"}
    assert "GNU GENERAL PUBLIC LICENSE" in (folder / "LICENSE.txt").read_text()

    headers = run(["x86_64-w64-mingw32-objdump", "-p", folder / CLI.name]).stdout
    imports = re.findall(r"DLL NAME: (\w+)", headers.upper())
    assert "KERNEL32" in imports and set(imports) <= {"ADVAPI32", "KERNEL32", "MSVCRT", "NTDLL", "SETUPAPI"}
    assert run_binary(wine(folder / CLI.name, "--version")).stdout == f"loadline-cli {version}\n".encode()
