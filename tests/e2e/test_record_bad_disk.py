"""`record` on a disk that stalls, fills up or loses the file, and under a scheduler's SIGTERM and SIGKILL."""

import os
import re
import shutil
import signal
import stat
from pathlib import Path

import pytest

from bad_disk import BadDisk
from harness import TIMEOUT, cli, parse_csv, python, run, run_cli, select, values, wait_until, without_summary

# Holds 200 MiB for a second at each line of its input, and exits with the status that is its argument at the end.
SPIKER = """if True:
    import signal, sys, time
    signal.signal(signal.SIGTERM, lambda *_: print("saving", flush=True))
    print("ready", flush=True)
    while sys.stdin.readline():
        held = b"x" * (200 << 20)
        time.sleep(1)
        del held
        print("freed", flush=True)
    sys.exit(int(sys.argv[1]))"""
FORMATS = pytest.mark.parametrize("path", ["out/run.csv", "out/run.loadline"])


def rows_of(path):
    result = run_cli("export", path, "-o", "-")
    return parse_csv(result.stdout) if result.returncode == 0 else []


def has_spike(path):
    return max(values(rows_of(path), "process.memory.rss"), default=0) > 200 << 20


def assert_whole(path):
    result = run_cli("export", path, "-o", "-")
    assert (result.returncode, result.stderr) == (0, "")
    ticks = select(parse_csv(result.stdout), "monitor.ticks.missed")
    assert all(tick["value"] for tick in ticks)
    assert float(ticks[0]["elapsed_s"]) < 5 and has_spike(path)


def start(spawn, path, *arguments, status=0, **options):
    Path(path).parent.mkdir(exist_ok=True)
    recorder = spawn(cli("record", "-o", path, "--interval", "50ms", *arguments, "--", *python(SPIKER, status)),
                     **options)
    assert recorder.stdout.readline() == "ready\n"
    wait_until(lambda: values(rows_of(path), "process.cpu"))
    return recorder


def spike(recorder):
    print(file=recorder.stdin, flush=True)
    assert recorder.stdout.readline() == "freed\n"


def end(recorder):
    """Its exit status, and its messages other than the summary."""
    recorder.stdin.close()
    errors = recorder.stderr.read()
    return recorder.wait(TIMEOUT), without_summary(errors)


def kept():
    return [path for path in Path(os.environ["XDG_DATA_HOME"]).glob("loadline/recordings/*")
            if path.suffix in (".csv", ".loadline")]


def rescued(errors):
    [path] = kept()
    assert f"saved as {path}\n" in errors
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    return path


def forbid_keeping():
    Path(os.environ["XDG_DATA_HOME"]).write_text("a file in the folder's place")


@FORMATS
def test_stall_of_the_output_and_the_log_costs_no_reading(spawn, path):
    disk = BadDisk("out", os.environ["XDG_STATE_HOME"])
    recorder = start(spawn, path, env=disk.environment())
    disk.become("stall")
    spike(recorder)
    spike(recorder)
    disk.become("ok")
    assert end(recorder) == (0, "")
    assert_whole(path)


def test_log_that_never_answers_holds_up_neither_start_nor_exit():
    disk = BadDisk(os.environ["XDG_STATE_HOME"])
    disk.become("stall")
    result = run_cli("record", "-o", "run.csv", "--duration", "50ms", env=disk.environment())
    assert result.returncode == 0
    assert values(rows_of("run.csv"), "monitor.cpu")


@FORMATS
@pytest.mark.parametrize("state, cause", [("full", "No space left on device"), ("quota", "Disk quota exceeded")])
def test_full_disk_is_bridged_in_memory(spawn, path, state, cause):
    disk = BadDisk("out")
    recorder = start(spawn, path, env=disk.environment())
    disk.become(state)
    spike(recorder)
    assert recorder.stderr.readline() == \
        f"loadline-cli: cannot write to {path}: {cause}; the recording goes on in memory\n"
    disk.become("ok")
    assert end(recorder) == (0, f"loadline-cli: writing to {path} has resumed\n")
    assert_whole(path)
    assert not kept()


def test_standard_output_to_a_file_resumes_too(spawn):
    disk = BadDisk("out")
    with open("out/run.csv", "a") as file:
        recorder = spawn(cli("record", "-o", "-", "--interval", "20ms"), stdout=file, env=disk.environment())
    wait_until(lambda: rows_of("out/run.csv"))
    disk.become("full")
    assert "No space left on device" in recorder.stderr.readline()
    disk.become("ok")
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    assert run_cli("export", "out/run.csv", "-o", "-").stdout == Path("out/run.csv").read_text()


def test_real_file_system_that_is_full_at_the_end():
    if os.geteuid() != 0 or run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs privilege: to mount a small file system")
    Path("small").mkdir()
    result = run(["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=4k tmpfs small && exec "$@"', "sh",
                  *cli("record", "--interval", "50ms", "-o", "small/run.csv", "--", *python(SPIKER, 0))],
                 stdin=None, input="\n")
    assert result.returncode == 0
    assert "cannot write to small/run.csv: No space left on device, so" in result.stderr
    assert_whole(rescued(result.stderr))


@FORMATS
def test_recording_whose_folder_was_removed_is_kept(spawn, path):
    recorder = start(spawn, path)
    shutil.rmtree("out")
    spike(recorder)
    status, errors = end(recorder)
    assert status == 0 and f"{path} was removed or replaced" in errors
    assert_whole(rescued(errors))


def test_recording_that_was_moved_is_named_where_it_is(spawn):
    recorder = start(spawn, "out/run.csv")
    os.rename("out", "moved")
    assert f" to {os.getcwd()}/moved/run.csv\n" in recorder.communicate("", TIMEOUT)[1]
    assert (recorder.returncode, kept()) == (0, [])


@pytest.mark.parametrize("own, expected", [(0, 125), (7, 7)])
def test_lost_recording_fails_a_command_that_succeeded(spawn, own, expected):
    forbid_keeping()
    recorder = start(spawn, "out/run.loadline", status=own)
    shutil.rmtree("out")
    errors = recorder.communicate("", TIMEOUT)[1]
    assert recorder.returncode == expected
    assert "the recording is lost: out/run.loadline was removed or replaced; cannot " in errors
    assert not re.search("recorded .* to ", errors)


def test_lost_end_is_said_and_the_rest_opens(spawn):
    forbid_keeping()
    disk = BadDisk("out")
    recorder = start(spawn, "out/run.loadline", env=disk.environment())
    disk.become("full")
    status, errors = end(recorder)
    assert status == 125 and "the end of the recording is lost: cannot write to out/run.loadline" in errors
    assert rows_of("out/run.loadline")


def test_file_that_another_program_cut_is_not_called_a_success(spawn):
    recorder = start(spawn, "out/run.csv")
    Path("out/run.csv").write_text("")
    assert end(recorder) == \
        (125, "loadline-cli: another program has written to out/run.csv, so the recording is damaged\n")


def test_stall_at_the_end_is_waited_for(spawn):
    disk = BadDisk("out")
    recorder = start(spawn, "out/run.loadline", env=disk.environment())
    disk.become("stall")
    spike(recorder)
    recorder.stdin.close()
    assert recorder.stderr.readline() == "loadline-cli: waiting for the disk of out/run.loadline\n"
    disk.become("ok")
    assert end(recorder) == (0, "")
    assert_whole("out/run.loadline")


def test_ctrl_c_gives_up_on_a_stall_at_the_end(spawn):
    disk = BadDisk("out")
    recorder = start(spawn, "out/run.loadline", env=disk.environment())
    disk.become("stall")
    recorder.stdin.close()
    assert "waiting for the disk" in recorder.stderr.readline()
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(TIMEOUT) == 125


def test_stall_without_end_leaves_the_recording_among_the_kept(spawn):
    disk = BadDisk("out")
    recorder = start(spawn, "out/run.loadline", env=disk.environment())
    disk.become("stall")
    spike(recorder)
    status, errors = end(recorder)
    assert status == 0 and "the disk of out/run.loadline does not respond" in errors
    assert_whole(rescued(errors))


def end_in_a_stall_that_hides_a_long_file(spawn, disk):
    recorder = start(spawn, "out/run.csv", env=disk.environment())
    wait_until(lambda: Path("out/run.csv").stat().st_size > 200_000)  # More than the recorder holds of its start.
    syncs = disk.syncs()
    wait_until(lambda: disk.syncs() > syncs + 1)
    disk.become("stall")
    spike(recorder)
    recorder.stdin.close()
    assert any("the start and the end of the recording are saved as" in line for line in recorder.stderr)
    assert has_spike(*kept())
    return recorder


def test_stall_that_hides_a_long_file_costs_its_end_nothing(spawn):
    disk = BadDisk("out")
    recorder = end_in_a_stall_that_hides_a_long_file(spawn, disk)
    disk.become("ok")
    assert (end(recorder), kept()) == ((0, ""), [])
    assert_whole("out/run.csv")


def test_long_file_that_is_removed_during_a_stall_is_kept_whole(spawn):
    disk = BadDisk("out")
    recorder = end_in_a_stall_that_hides_a_long_file(spawn, disk)
    written = Path("out/run.csv").read_bytes()
    shutil.rmtree("out")
    disk.become("ok")
    status, errors = end(recorder)
    assert status == 0 and rescued(errors).read_bytes().startswith(written)
    assert_whole(*kept())


@FORMATS
def test_two_forced_recorders_on_one_name_each_leave_a_whole_file(spawn, path):
    first = start(spawn, path, "--force")
    inode = os.stat(path).st_ino
    second = start(spawn, path, "--force")
    wait_until(lambda: os.stat(path).st_ino != inode)
    spike(first)
    spike(second)
    status, errors = end(first)
    assert (status, end(second)) == (0, (0, ""))
    assert_whole(path)
    assert_whole(rescued(errors))
    pids = [{row["pid"] for row in select(rows_of(file), "process.cpu")} for file in (path, *kept())]
    assert len(pids[0]) == len(pids[1]) == 1 and pids[0] != pids[1]


def test_forced_file_that_is_a_mount_point_is_overwritten():
    if os.geteuid() != 0 or run(["unshare", "--mount", "true"]).returncode != 0:
        pytest.skip("needs privilege: to mount a file")
    Path("outside.csv").write_text("old\n" * 100_000)
    Path("inside.csv").touch()
    result = run(["unshare", "--mount", "sh", "-c", 'mount --bind outside.csv inside.csv && exec "$@"', "sh",
                  *cli("record", "--duration", "50ms", "--force", "-o", "inside.csv")])
    assert (result.returncode, without_summary(result.stderr)) == (0, "")
    assert values(parse_csv(Path("outside.csv").read_text()), "monitor.cpu")
    assert sorted(os.listdir()) == ["inside.csv", "outside.csv"]


def test_recording_is_synced_while_it_goes_on(spawn):
    disk = BadDisk("out")
    start(spawn, "out/run.loadline", env=disk.environment())
    wait_until(lambda: disk.syncs() >= 3)  # The file twice, and its folder.


@FORMATS
def test_saving_after_sigterm_is_recorded_and_survives_sigkill(spawn, path):
    recorder = start(spawn, path)
    recorder.terminate()
    assert recorder.stdout.readline() == "saving\n"
    spike(recorder)
    os.killpg(recorder.pid, signal.SIGKILL)
    recorder.wait(TIMEOUT)
    assert has_spike(path)


@FORMATS
@pytest.mark.parametrize("state", ["full", "writeback", "stall", "removed"])
def test_disk_that_fails_after_sigterm_costs_nothing_at_sigkill(spawn, path, state):
    disk = BadDisk("out")
    recorder = start(spawn, path, env=disk.environment())
    recorder.terminate()
    assert recorder.stdout.readline() == "saving\n"
    shutil.rmtree("out") if state == "removed" else disk.become(state)
    assert any("also being written to" in line for line in recorder.stderr)
    spike(recorder)
    wait_until(lambda: has_spike(*kept()))
    os.killpg(recorder.pid, signal.SIGKILL)
    recorder.wait(TIMEOUT)
    assert has_spike(*kept())
    assert float(rows_of(*kept())[0]["elapsed_s"]) < 1


def test_output_that_does_not_open_at_once_is_named(spawn):
    disk = BadDisk("out")
    disk.become("stall")
    recorder = spawn(cli("record", "-o", "out/run.csv", "--", "true"), env=disk.environment())
    assert recorder.stderr.readline() == "loadline-cli: waiting to open out/run.csv\n"
    disk.become("ok")
    assert end(recorder) == (0, "")


def test_removed_recording_is_kept_at_sigterm_and_only_once(spawn):
    recorder = start(spawn, "out/run.loadline")
    spike(recorder)
    shutil.rmtree("out")
    recorder.terminate()
    assert "the recording is also being written to" in recorder.stderr.readline()
    assert has_spike(*kept())
    kept()[0].unlink()
    assert "the recording is also being written to" in recorder.stderr.readline()
    assert has_spike(*kept())
    status, errors = end(recorder)
    assert status == 0
    assert_whole(rescued(errors))
