"""`loadline --ssh`, through the system's ssh and sshd."""

import contextlib
import itertools
import os
import shutil
import socket
from pathlib import Path

import pytest

from harness import BUILD, CLI, TIMEOUT, record, run, select, values, wait_for_text, wait_until
from ssh_server import SSHD, SshServer
from window_driver import export_until, loadline, log, press

pytestmark = [pytest.mark.window,
              pytest.mark.skipif(not SSHD.exists(), reason="needs sshd"),
              pytest.mark.usefixtures("x_server")]


@pytest.fixture
def server(tmp_path_factory, monkeypatch):
    with contextlib.closing(SshServer(tmp_path_factory.mktemp("ssh"))) as server:
        server.install(CLI)
        monkeypatch.setenv("PATH", server.search_path())
        yield server


def start_load(spawn, *arguments):
    load = spawn([BUILD / "bin/loadline-workload", *arguments])
    while load.stdout.readline() != "ready\n":
        assert load.poll() is None
    return load


def cpu_share(rows, thread):
    """In percent, from the first of a thread's totals to the last."""
    totals = [row for row in select(rows, "thread.cpu.time", thread=thread) if row["value"]]
    used, passed = (float(totals[-1][key]) - float(totals[0][key]) for key in ("value", "elapsed_s"))
    return 100 * used / passed


@pytest.mark.idle_cores
def test_a_workload_reads_the_same_as_locally(server, spawn):
    threads, memory = start_load(spawn, "threads", "5", "15"), start_load(spawn, "memory", "200")
    watch = ["--interval", "100ms", "--pid", threads.pid, "--pid", memory.pid]
    (server.home / ".profile").write_text("echo 'Welcome'; printf 'Quota: \\033[1m93 %%\\0\\377'; echo Mail >&2")
    spawn(loadline("--ssh", "gpu7", *watch))
    wait_for_text(log(), "gpu7: Connected")
    local = record(*watch, "--duration", "4s")
    remote = export_until(lambda rows: len(values(rows, "thread.cpu", thread="load-5")) >= 30)

    for percent in (5, 15):
        assert cpu_share(remote, f"load-{percent}") == pytest.approx(percent, rel=0.25)
        assert cpu_share(remote, f"load-{percent}") == pytest.approx(cpu_share(local, f"load-{percent}"), rel=0.25)
    here, there = (values(rows, "process.memory.rss", pid=memory.pid)[-1] for rows in (local, remote))
    assert here == there == pytest.approx(200 * 2**20, abs=8 * 2**20)

    def series(rows):
        columns = ("host", "pid", "process", "tid", "thread", "started_s", "metric", "unit")
        return {tuple(row[column] for column in columns) for row in rows if row["pid"] == str(threads.pid)}
    assert series(remote) >= series(local)


def test_a_cut_link_is_a_gap_and_the_same_series_go_on(server, spawn):
    load = start_load(spawn, "threads", "5")
    (server.home / ".profile").write_text("echo $$ >agent")

    def agent():
        return Path("/proc", (server.home / "agent").read_text().strip(), "exe")

    def runs(rows):
        readings = select(rows, "thread.cpu", pid=load.pid, thread="load-5")
        return [list(run) for _, run in itertools.groupby(readings, lambda row: bool(row["value"]))]

    window = spawn(loadline("--ssh", "gpu7", "--interval", "100ms", "--pid", load.pid))
    wait_for_text(log(), "gpu7: Connected")
    export_until(runs)
    first = agent()
    assert first.resolve() == CLI
    server.cut()
    wait_until(lambda: not first.exists())
    wait_until(lambda: log().read_text().count("gpu7: Link lost") >= 2)
    server.restore()

    before, gap, after = runs(export_until(lambda rows: len(runs(rows)) >= 3))
    assert gap[0]["note"].startswith("failed: the link is down")
    assert float(after[0]["elapsed_s"]) - float(before[-1]["elapsed_s"]) > 1.5  # Two steps of the back-off.
    assert len({(row["tid"], row["started_s"]) for row in before + gap + after}) == 1

    press("ctrl+q")
    assert (window.wait(TIMEOUT), window.stderr.read()) == (0, "")
    wait_until(lambda: not agent().exists())
    assert not list(Path(os.environ["XDG_RUNTIME_DIR"]).glob("loadline-*"))


ROUTES = {
    "jump": "ProxyJump jump",
    "chain": "ProxyJump outer,jump",
    "command": "ProxyCommand ssh -q -W %h:%p jump",
    "path": "ProxyCommand {ssh} -F {folder}/config -W %h:%p jump",
    "script": "ProxyCommand sh -c 'true && ssh -W %h:%p jump'",
}


def route(server, name):
    return ROUTES[name].format(ssh=shutil.which("ssh", path=os.defpath), folder=server.folder)


def answers(session):
    session.stdin.write("echo here\n")
    session.stdin.flush()
    return session.stdout.readline() == "here\n"


@pytest.mark.parametrize("way, persist", [*((way, "no") for way in ROUTES), ("chain", "20")])
def test_closing_spares_the_users_sessions_and_leaves_no_master(server, spawn, way, persist):
    server.configure(f"""
        ControlMaster auto
        ControlPath {server.folder}/master-%n
        ControlPersist {persist}
        Host gpu7
            {route(server, way)}""")
    window = spawn(loadline("--ssh", "gpu7"))
    wait_for_text(log(), "gpu7: Connected")
    masters = list(server.folder.glob("master-*"))
    sessions = [spawn(["ssh", host, "sh"]) for host in ("gpu7", "jump")]
    assert all(map(answers, sessions))
    press("ctrl+q")
    assert window.wait(TIMEOUT) == 0
    assert all(map(answers, sessions))
    assert not masters


def test_the_users_master_for_a_jump_host_is_used_and_outlives_the_window(server, spawn):
    server.configure(f"ControlMaster auto\nControlPath {server.folder}/master-%n")
    session = spawn(["ssh", "jump", "sh"])
    assert answers(session)
    window = spawn(loadline("--ssh", "behind"))
    wait_for_text(log(), "behind: Connected")
    assert (server.folder / "sshd.log").read_text().count("Accepted publickey") == 2
    window.kill()
    window.wait()
    assert answers(session)


def hosts_up(spawn, hosts, first=()):
    spawn(loadline("--interval", "5s", *(f"--ssh={host}" for host in (*first, *hosts))))

    def up(times):
        text = log().read_text() if log().exists() else ""
        assert "a host: cannot connect" not in text  # It was never reached, and waits for the user.
        return all(text.count(f"{host}: Connected") >= times for host in hosts)
    return up


def test_many_hosts_behind_one_jump_host_all_come_up_and_come_back(server, spawn):
    server.configure(f"Host gpu*\nProxyJump bastion\nHost bastion\nPort {server.start_daemon('-oMaxStartups=10')}")
    up = hosts_up(spawn, [f"gpu{number}" for number in range(24)])
    wait_until(lambda: up(1))
    server.cut()
    server.restore()
    wait_until(lambda: up(2))


def test_hosts_that_hang_do_not_hold_up_the_others(server, spawn):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        server.configure(f"Host mute*\nPort {mute.getsockname()[1]}")
        up = hosts_up(spawn, ["gpu7"], first=[f"mute{number}" for number in range(12)])
        wait_until(lambda: up(1))


@pytest.mark.parametrize("host", ["gpu7", "behind"])
def test_a_first_connection_that_is_dropped_is_tried_again(server, spawn, host):
    server.drops = 2
    up = hosts_up(spawn, [host])
    wait_until(lambda: up(1))


@pytest.mark.parametrize("way", ["jump", "command"])
@pytest.mark.parametrize("mistake, cause", [
    ("Host jump\nIdentitiesOnly yes\nPreferredAuthentications publickey\nUser nobody", "Permission denied"),
    ("Host gpu7\nPort 1", "open failed"),
], ids=["key", "target"])
def test_a_mistake_behind_a_jump_host_fails_at_the_first_try(server, spawn, way, mistake, cause):
    server.configure(f"{mistake}\nHost gpu7\n{route(server, way)}\nHost jump\nLogLevel QUIET")
    server.configure(f'Match originalhost jump exec "echo try >>{server.folder}/tries"')
    spawn(loadline("--ssh", "gpu7"))
    wait_for_text(log(), cause)
    assert (server.folder / "tries").read_text() == "try\n"


def test_patterns_and_paths_run_nothing(server, spawn):
    odd = "x'; >ran; $(>ran) `>ran`"
    (server.home / odd).symlink_to(CLI)
    job = spawn([odd], executable="cat")
    spawn(loadline("--ssh", "gpu7", "--recorder", "~/" + odd, "--cmdline", odd, "--name", odd + "?"))
    wait_for_text(log(), "gpu7: Connected")
    export_until(lambda rows: values(rows, "process.cpu", pid=job.pid))
    assert not Path("ran").exists() and not (server.home / "ran").exists()


@pytest.mark.parametrize("arguments, cause", [
    (["--ssh=-oProxyCommand=touch ran"], "starts with '-'"),
    (["--ssh", "gpu7;touch ran"], "holds ';'"),
    (["--ssh", "$(touch ran)"], "holds '$'"),
    (["--ssh", ""], "empty"),
    (["--recorder", "loadline-cli"], "needs --ssh"),
    (["--ssh", "gpu7", "--", "touch", "ran"], "cannot go with --ssh"),
])
def test_wrong_usage_gets_one_line_and_runs_nothing(server, arguments, cause):
    result = run(loadline(*arguments))
    assert result.returncode == 2 and len(result.stderr.splitlines()) == 1 and cause in result.stderr, result.stderr
    assert not Path("ran").exists() and server.bytes_up == 0
