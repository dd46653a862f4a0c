"""What a capture keeps when its recorder, its disk or its bytes meet with an accident."""

import os
import random
import re
import struct
import time
from datetime import datetime
from pathlib import Path

import pytest

from disturbance import assume, retry_if_disturbed
from harness import TIMEOUT, WINDOW, cli, parse_csv, run_cli, select, wait_until

FRAMES = 2


def blocks(path):
    """The whole frames blocks as (offset, size, after, until), read by docs/capture-format.md. Times are seconds."""
    data = Path(path).read_bytes() if Path(path).exists() else b""
    found, offset = [], 0
    while offset + 34 <= len(data):
        mark, _, kind, stored, _, after, until = struct.unpack_from("<4sBBIIqq", data, offset)
        assert mark == b"\x89LDL"
        if kind == FRAMES and offset + 34 + stored <= len(data):
            found.append((offset, 34 + stored, after / 1e6, until / 1e6))
        offset += 34 + stored
    return found


def export(path):
    """One row for each tick, and the warnings."""
    result = run_cli("export", path, "-o", "-")
    assert result.returncode == 0, result.stderr
    return select(parse_csv(result.stdout), "monitor.ticks.missed"), result.stderr


def elapsed(ticks):
    return [float(row["elapsed_s"]) for row in ticks]


def about(seconds):
    """The CSV has whole milliseconds."""
    return pytest.approx(seconds, abs=0.001)


def sleep_until(moment):
    """Returns the longest that the machine kept this process waiting meanwhile."""
    stall = 0
    while (before := time.time()) < moment:
        time.sleep(0.005)
        stall = max(stall, time.time() - before)
    return stall


def kill_at_random_moments(processes):
    """Returns when each was killed, and the longest stall of the machine. All live long enough to lose over 2 s."""
    start = time.time()
    plan = sorted((start + random.uniform(2.5, 4.5), index) for index in range(len(processes)))
    killed, stall = [0] * len(processes), 0
    for moment, index in plan:
        stall = max(stall, sleep_until(moment))
        killed[index] = time.time()
        processes[index].kill()
    for process in processes:
        process.wait(TIMEOUT)
    return killed, stall


def allowance(stall):
    """What a stall of the machine may add to a loss."""
    assume(stall < 0.25, f"the machine stalled for {stall:.2f} s")
    return 2 * stall


def seconds_lost(path, killed):
    ticks, _ = export(path)
    return killed - datetime.fromisoformat(ticks[-1]["time"]).timestamp()


@retry_if_disturbed
def test_kill_9_loses_at_most_two_seconds_at_any_interval(spawn):
    intervals = [0.01, 0.1, 0.25, 0.5, 0.79, 1, 1.5]
    recorders = [spawn(cli("record", "-o", f"{each}.loadline", "--interval", each)) for each in intervals]
    wait_until(lambda: all(blocks(f"{each}.loadline") for each in intervals))
    killed, stall = kill_at_random_moments(recorders)
    lost = {each: seconds_lost(f"{each}.loadline", moment) for each, moment in zip(intervals, killed)}
    assert max(lost.values()) <= 2 + allowance(stall), lost


@retry_if_disturbed
def test_frames_reach_the_file_while_the_sampler_hangs(spawn):
    Path("root/proc").mkdir(parents=True)
    Path("process").mkdir()
    os.mkfifo("process/stat")
    spawn(cli("record", "-o", "run.loadline", "--interval", "100ms", "--sysroot", "root", "--name", "job"))
    wait_until(lambda: blocks("run.loadline"))
    stall = sleep_until(time.time() + 0.6)
    os.rename("process", "root/proc/77")  # Opening its stat file never returns.
    hung = time.time()
    stall = max(stall, sleep_until(hung + 2))
    assert seconds_lost("run.loadline", hung) <= 0.2 + allowance(stall)
    # A FIFO opens like this only while a reader waits at it.
    os.close(os.open("root/proc/77/stat", os.O_WRONLY | os.O_NONBLOCK))


@pytest.mark.window
@retry_if_disturbed
def test_kill_9_loses_at_most_two_seconds_of_the_windows_spool(spawn, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setenv("XDG_CACHE_HOME", os.getcwd())
    window = spawn([WINDOW])
    piece = wait_until(lambda: next(Path().glob("loadline/spool-*/*.loadline"), None))
    wait_until(lambda: blocks(piece))
    [killed], stall = kill_at_random_moments([window])
    assert seconds_lost(piece, killed) <= 2 + allowance(stall)


def test_growing_file_opens_and_damage_costs_only_its_block(spawn):
    recorder = spawn(cli("record", "-o", "run.loadline", "--interval", "50ms"))
    wait_until(lambda: len(blocks("run.loadline")) >= 2)
    early = elapsed(export("run.loadline")[0])
    recorder.terminate()
    assert recorder.wait(TIMEOUT) == 0
    ticks, warnings = export("run.loadline")
    whole = elapsed(ticks)
    assert warnings == "" and 2 <= len(early) < len(whole) and whole[:len(early)] == early

    offset, size, after, until = blocks("run.loadline")[1]
    data = bytearray(Path("run.loadline").read_bytes())
    Path("cut.loadline").write_bytes(data[:offset + size - 1])
    ticks, warnings = export("cut.loadline")
    assert elapsed(ticks) == [each for each in whole if each <= after + 0.001]
    assert f"cut.loadline: skipped the last {size - 1} bytes" in warnings

    data[offset + size // 2] ^= 0xff
    Path("damaged.loadline").write_bytes(data)
    ticks, warnings = export("damaged.loadline")
    assert elapsed(ticks) == [each for each in whole if not after + 0.001 < each <= until + 0.001]
    assert f"damaged.loadline: skipped {size} damaged bytes at offset {offset}" in warnings
    lost = re.search(r"readings from (\S+) s to (\S+) s are lost", warnings)
    assert [float(each) for each in lost.groups()] == about([after, until])


@pytest.mark.parametrize("through", ["pipe", "fifo"])
def test_capture_streams_into_export(spawn, through):
    os.mkfifo("fifo")
    output, source = ("-", "/dev/stdin") if through == "pipe" else ("fifo", "fifo")
    recorder = spawn(cli("record", "-o", output, "--format", "capture", "--interval", "50ms", "--duration", "0.3"))
    result = run_cli("export", source, "-o", "-", stdin=recorder.stdout)
    assert (result.returncode, result.stderr, recorder.wait(TIMEOUT)) == (0, "", 0)
    assert elapsed(select(parse_csv(result.stdout), "monitor.ticks.missed"))[-1] >= 0.299
