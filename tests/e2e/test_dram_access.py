"""The real helper, sudo and kernel. In a private mount namespace, simulated memory controllers whose counters are the
CPU clock lie over the real PMUs, and the test's own rules over sudo's."""

import json
import os
import pty
import re
import select as polling
import shutil
import signal
import socket
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, CLI, TIMEOUT, read_csv, run, run_cli, select, values, wait_until
from simulated_machine import SOFTWARE_PMU, SimulatedMachine

HELPER = BUILD / "bin/loadline-perf-helper"
NOBODY = 65534
PMUS = "sys/bus/event_source/devices"
ENTER = f"""
mount --bind "$0/{PMUS}" /{PMUS}
mount --bind "$0/cpuinfo" /proc/cpuinfo
mount --bind "$0/sudoers" /etc/sudoers
mount -t tmpfs none /run
exec "$@"
"""


class Server:
    def __init__(self, root):
        self.root = root
        self.machine = SimulatedMachine(root)
        self.machine.add_memory_channel(0, read=64e9, write=16e9)
        self.machine.add_memory_channel(2, read=32e9, write=8e9)
        # For some real processors, built-in encodings would go before the simulated event files.
        self.machine.write("cpuinfo", "vendor_id : GenuineIntel\ncpu family : 6\nmodel : 85")
        for folder in ("bin", "out", "libexec/loadline"):
            (root / folder).mkdir(parents=True)
        os.chown(root / "out", NOBODY, NOBODY)
        self.cli = shutil.copy(CLI, root / "bin")
        self.helper = shutil.copy(HELPER, root / "bin")
        self.output = root / "out/run.csv"
        self.allow()

    def allow(self, tag="NOPASSWD", defaults="!use_pty"):
        self.machine.write("sudoers", f"Defaults !fqdn, !syslog, !lecture, {defaults}\n"
                                      f"#{NOBODY} ALL = (root) {tag}: {self.helper} \"\"")
        (self.root / "sudoers").chmod(0o440)

    def as_root(self, *command):
        return ["unshare", "--mount", "sh", "-ec", ENTER, self.root, *command]

    def as_nobody(self, *arguments):
        return self.as_root("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", self.cli, *arguments)

    def recorder(self, *arguments):
        return self.as_nobody("record", "--interval", "100ms", "--force", "-o", self.output, *arguments)

    def record(self, *arguments):
        result = run(self.recorder("--duration", "0.3", *arguments), start_new_session=True)
        assert result.returncode == 0, result.stderr
        return read_csv(self.output), result.stderr


@pytest.fixture
def server():
    if os.geteuid() != 0 or run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs privilege: a mount namespace and sudo's rules")
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) <= 0:
        pytest.skip("this machine lets every user count machine-wide events")
    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Server(Path(folder))


@pytest.fixture
def terminal(spawn):
    """Starts a command on a terminal of its own, and gives the process and the terminal's other end."""
    screen, line = pty.openpty()
    streams = {"stdin": line, "stdout": line, "stderr": line}
    yield lambda command: (spawn(["setsid", "--wait", "--ctty", *command], **streams), screen)
    os.close(screen)
    os.close(line)


def totals(rows):
    return [float(row["value"]) if row["value"] else row["note"] for row in select(rows, "dram.total", device="all")]


def assert_known_rate_from_the_first_frame(rows, rate=120e9):
    assert totals(rows) == [pytest.approx(rate, rel=0.05)] * len(select(rows, "monitor.ticks.missed"))
    assert set(values(rows, "dram.coverage")) == {100}


def test_a_refused_recorder_gets_its_counters_from_the_helper(server):
    [refusal] = totals(server.record()[0])
    assert refusal.startswith("denied: perf_event_paranoid is ")
    assert_known_rate_from_the_first_frame(server.record("--dram-sudo")[0])


def test_the_helper_finds_a_laptops_counters_as_the_recorder_does(server):
    for channel in (0, 2):
        pmu = (server.root / PMUS / f"uncore_imc_{channel}").rename(
            server.root / PMUS / f"uncore_imc_free_running_{channel}")
        for file in list((pmu / "events").iterdir()):
            file.rename(file.with_name(file.name.replace("cas_count", "data")))
    assert_known_rate_from_the_first_frame(server.record("--dram-sudo")[0])


def test_more_counters_than_one_message_could_carry(server):
    for channel in range(3, 133):
        server.machine.add_memory_channel(channel, read=1e9, write=1e9)
    assert_known_rate_from_the_first_frame(server.record("--dram-sudo")[0], 380e9)


def test_the_helper_is_found_in_libexec(server):
    server.helper = shutil.move(server.helper, server.root / "libexec/loadline")
    server.allow()
    assert_known_rate_from_the_first_frame(server.record("--dram-sudo")[0])


def test_a_command_gets_neither_root_nor_counters_when_sudo_uses_a_pty(server, terminal):
    server.allow(defaults="use_pty")
    seen = server.root / "out/seen"
    job = f"(id -u; ls -l /proc/self/fd/) > {seen}; sleep 0.3; exit 7"
    recorder, _ = terminal(server.recorder("--dram-sudo", "--", "sh", "-c", job))
    assert recorder.wait(TIMEOUT) == 7
    assert_known_rate_from_the_first_frame(read_csv(server.output))
    assert seen.read_text().split()[0] == str(NOBODY)
    assert not re.search("perf_event|socket", seen.read_text())


@pytest.mark.parametrize("spoil, detail", [
    (lambda server: server.allow("PASSWD"), "sudo refused to run loadline-perf-helper"),
    (lambda server: os.remove(server.helper), "loadline-perf-helper is not installed"),
], ids=["refused", "missing"])
def test_without_the_helper_all_else_is_recorded(server, spoil, detail):
    spoil(server)
    rows, messages = server.record("--dram-sudo")
    assert f"--dram-sudo: {detail}; going on" in messages
    assert totals(rows) == [f"denied: {detail}"]
    assert values(rows, "monitor.cpu")


def test_sigterm_at_the_prompt_leaves_no_sudo_and_launches_nothing(server, terminal):
    def child_of(pid):
        return int(Path(f"/proc/{pid}/task/{pid}/children").read_text())

    server.allow("PASSWD")
    session, screen = terminal(server.recorder("--dram-sudo", "--", "touch", server.root / "out/launched"))
    shown = b""
    while b"password" not in shown:
        assert polling.select([screen], [], [], TIMEOUT)[0]
        shown += os.read(screen, 1024)
    recorder = child_of(session.pid)
    sudo = child_of(recorder)
    os.kill(recorder, signal.SIGTERM)
    assert session.wait(TIMEOUT) == 128 + signal.SIGTERM
    wait_until(lambda: not Path(f"/proc/{sudo}").exists())
    assert not (server.root / "out/launched").exists()


def test_arguments_environment_and_socket_do_not_steer_the_helper(server, tmp_path):
    decoy = SimulatedMachine(tmp_path)
    decoy.add_memory_channel(0, read=1e9, write=1e9, pmu_type=99)

    def ask(*arguments, **variables):
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with ours, theirs:
            ours.send(f"--sysroot {tmp_path}".encode())
            status = run(server.as_root(server.helper, *arguments), stdin=theirs, stdout=theirs,
                         env={**os.environ, **variables}).returncode
            assert theirs.recv(4096, socket.MSG_DONTWAIT), "the helper read its socket"
            theirs.close()
            types = []
            while (packet := socket.recv_fds(ours, 4096, 1))[0]:
                [counter] = packet[1]
                assert os.readlink(f"/proc/self/fd/{counter}") == "anon_inode:[perf_event]"
                os.close(counter)
                types.append(struct.unpack_from("IiI", packet[0])[2])
            return status, types

    assert ask() == (0, [SOFTWARE_PMU] * 4)
    assert ask(SYSROOT=str(tmp_path), LOADLINE_SYSROOT=str(tmp_path), SYSFS_PATH=f"{tmp_path}/sys") == ask()
    assert ask("--sysroot", tmp_path) == (64, [])
    assert not list(Path(os.environ["XDG_RUNTIME_DIR"]).iterdir())


def test_the_helper_links_no_toolkit_or_logger_and_is_not_setuid():
    assert not re.search("Qt|spdlog|zstd", subprocess.check_output(["ldd", HELPER], text=True))
    assert HELPER.stat().st_mode & 0o6000 == 0
    assert run([HELPER]).returncode == 65


def test_doctor_finds_out_counters_that_do_not_see_the_copy(server):
    for channel in (0, 2):
        server.machine.add_memory_channel(channel, read=1e3, write=1e3)
    result = run(server.as_nobody("doctor", "--json", "--dram-sudo", "--measure-dram"))
    report = json.loads(result.stdout)
    assert [source["status"] for source in report["sources"] if source["id"] == "dram"] == ["ok"]
    measured = report["dram_measurement"]
    assert measured["counters"]["verdict"] == ("disagree" if measured["beyond_cache"] else "inconclusive")
    assert [check["counted"] for check in measured["counters"]["checks"]] == pytest.approx([2e3, 2e3, 4e3], rel=0.05)


def test_the_copy_is_measured_without_counters():
    measured = json.loads(run_cli("doctor", "--json", "--measure-dram", "--sysroot", ".").stdout)["dram_measurement"]
    assert measured["threads"] == len(os.sched_getaffinity(0))
    assert measured["duration_s"] >= 1
    assert measured["bandwidth"] == pytest.approx(2 * measured["copied_bytes"] / measured["duration_s"])
    assert 1e6 < measured["bandwidth"] < 200e9 * measured["threads"]
    assert measured["counters"]["verdict"] == "unchecked"
    assert measured["counters"]["detail"].startswith("unsupported: ")

    text = run_cli("doctor", "--measure-dram", "--sysroot", ".").stdout
    assert re.search(r"Reached ([\d.]+) GB/s.*Counters unchecked: unsupported.*--dram-peak \1GB/s", text, re.DOTALL)
