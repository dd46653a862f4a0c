"""Disk traffic and kinds of memory of real processes, compared with the sizes they were given and with pidstat."""

import os
import tempfile
import textwrap
from pathlib import Path

import pytest

from disturbance import assume, retry_if_disturbed
from harness import TIMEOUT, cli, parse_csv, python, read_csv, select, values, wait_for_text, wait_until

MIB = 1024 * 1024
PRELUDE = """
import mmap, os, resource, time
MIB = 1 << 20
def write(name, mebibytes):
    with open(name, "wb", buffering=0) as file:
        for _ in range(mebibytes):
            file.write(bytes(MIB))
        os.fsync(file.fileno())
def pause():
    usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    print(512 * sum(each.ru_inblock for each in usage), 512 * sum(each.ru_oublock for each in usage), flush=True)
    input()
"""


class Job:
    """Python source that is recorded from its first pause() on."""

    def __init__(self, spawn, source):
        self.process = spawn(python(PRELUDE + textwrap.dedent(source)))
        self.pid = self.process.pid
        self.at_start = self.charged()
        self.recorder = spawn(cli("record", "--pid", self.pid, "--interval", "250ms", "-o", "run.csv"))
        wait_for_text("run.csv", "tree.disk.write")

    def charged(self):
        """The bytes read and written by the process that pauses next, file system metadata included."""
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return [int(field) for field in line.split()]

    def step(self):
        """Lets it run to its next pause(), and returns what was charged since the first."""
        print(file=self.process.stdin, flush=True)
        return [now - before for now, before in zip(self.charged(), self.at_start)]

    def resident_file_bytes(self):
        return 1024 * int(Path(f"/proc/{self.pid}/status").read_text().split("RssFile:")[1].split()[0])

    def await_two_more(self, metric):
        """The first may have been read before now."""
        count = len(values(self.rows(), metric, pid=self.pid))
        wait_until(lambda: len(values(self.rows(), metric, pid=self.pid)) >= count + 2)

    def rows(self):
        text = Path("run.csv").read_text()
        return parse_csv(text[:text.rfind("\n") + 1])

    def stop_recording(self):
        self.recorder.terminate()
        assert self.recorder.wait(TIMEOUT) == 0
        return read_csv("run.csv")


def volume(rows, metric, pid):
    """The integral of a rate that was recorded from the start."""
    total = since = 0.0
    for row in select(rows, metric, pid=pid):
        total += float(row["value"]) * (float(row["elapsed_s"]) - since)
        since = float(row["elapsed_s"])
    return total


@pytest.mark.idle_cores
def test_disk_traffic_is_what_was_moved_and_agrees_with_pidstat(disk, spawn):
    job = Job(spawn, """
        pause()
        write("data", 32)
        with open("data", "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            for _ in range(2):  # The page cache serves the second pass.
                file.seek(0)
                file.read()
        pause()
    """)
    peer = spawn(["pidstat", "-h", "-d", "-p", str(job.pid), "1"], env={**os.environ, "LC_ALL": "C"})
    lines = (line.lstrip("# ").split() for line in peer.stdout if "kB_rd/s" in line or f" {job.pid} " in line)
    heading = next(lines)
    reports = (dict(zip(heading, line)) for line in lines if line != heading)
    next(reports)
    moved = job.step()
    job.await_two_more("tree.disk.write")
    rows = job.stop_recording()

    # Each report is a rate over about a second; on a busy machine that second is not exact.
    seen = {"kB_rd/s": 0.0, "kB_wr/s": 0.0}
    for _, report in zip(range(TIMEOUT), reports):
        seen = {column: total + float(report[column]) * 1024 for column, total in seen.items()}
        if seen["kB_rd/s"] > 0 and float(report["kB_rd/s"]) == 0:
            break
    for metric, column, own in zip(("process.disk.read", "process.disk.write"), seen, moved):
        assert own >= 32 * MIB
        assert volume(rows, metric, job.pid) == pytest.approx(own, rel=0.05)
        assert volume(rows, metric, job.pid) == pytest.approx(seen[column], rel=0.15)


def test_a_tree_counts_lasting_and_short_lived_children_once(disk, spawn):
    job = Job(spawn, """
        def child(name, mebibytes, lasting=False):
            if os.fork() == 0:
                write(name, mebibytes)
                if lasting:
                    pause()
                os._exit(0)
            os.wait()
        pause()
        child("lasting", 32, lasting=True)
        for number in range(16):
            child(f"short-{number}", 1)
        write("own", 16)
        pause()
    """)
    job.step()
    job.await_two_more("tree.disk.write")
    _, written = job.step()
    job.await_two_more("tree.disk.write")
    rows = job.stop_recording()
    assert written >= 64 * MIB
    assert volume(rows, "tree.disk.write", job.pid) == pytest.approx(written, rel=0.05)
    assert 15 * MIB < volume(rows, "process.disk.write", job.pid) < written - 28 * MIB


def test_forked_workers_that_write_to_shared_pages_show_as_growth_of_the_tree(spawn):
    job = Job(spawn, """
        data = bytearray(b"x") * (64 * MIB)
        (go, send_go), (done, send_done) = os.pipe(), os.pipe()
        for _ in range(2):
            if os.fork() == 0:
                os.read(go, 1)
                data[::4096] = bytes(len(data) // 4096)
                os.write(send_done, b".")
                time.sleep(999)
        pause()
        os.write(send_go, b"..")
        os.read(done, 1), os.read(done, 1)
        pause()
    """)
    wait_until(lambda: values(job.rows(), "tree.memory.pss.anonymous"))
    job.step()
    job.await_two_more("tree.memory.pss.anonymous")
    rows = job.stop_recording()

    def growth(metric):
        series = values(rows, metric, pid=job.pid)
        return series[-1] - series[0]

    assert values(rows, "tree.memory.pss.anonymous")[0] == pytest.approx(68 * MIB, abs=8 * MIB)
    assert growth("tree.memory.pss") == pytest.approx(128 * MIB, abs=8 * MIB)
    assert growth("tree.memory.pss.anonymous") == pytest.approx(128 * MIB, abs=8 * MIB)
    assert growth("tree.memory.anonymous") == pytest.approx(0, abs=8 * MIB)


def test_files_in_dev_shm_count_for_the_job_only_if_it_is_seen_to_write_them(spawn):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        job = Job(spawn, f"""
            os.chdir("{folder}")
            pause()
            with open("ours", "wb", buffering=0) as file:
                file.write(bytes(6 * MIB))
                pause()
            pause()
            os.remove("ours")
            pause()
        """)
        other = spawn(python(PRELUDE + f"write('{folder}/theirs', 5)\npause()"))
        other.stdout.readline()
        # Other programs may add to the folder too.
        wait_until(lambda: values(job.rows(), "tree.memory.tmpfs.unattributed")[-1:] >= [5 * MIB])
        assert not select(job.rows(), "tree.memory.tmpfs")
        before = values(job.rows(), "tree.memory.pss")[-1]

        job.step()
        wait_until(lambda: values(job.rows(), "tree.memory.tmpfs")[-1:] == [6 * MIB])
        job.step()
        job.await_two_more("tree.memory.tmpfs")
        assert values(job.rows(), "tree.memory.tmpfs")[-1] == 6 * MIB
        assert values(job.rows(), "tree.memory.pss")[-1] > before + 3 * MIB
        job.step()
        wait_until(lambda: values(job.rows(), "tree.memory.tmpfs")[-1] == 0)


@retry_if_disturbed
def test_a_mapped_file_and_shared_memory_are_not_anonymous(disk, spawn):
    job = Job(spawn, """
        write("data", 64)
        pause()
        mapped = mmap.mmap(os.open("data", os.O_RDONLY), 0, prot=mmap.PROT_READ)
        mapped[::4096]
        shared = mmap.mmap(-1, 32 * MIB)
        shared[::4096] = bytes(len(shared) // 4096)
        pause()
    """)
    before = job.resident_file_bytes()
    wait_until(lambda: values(job.rows(), "process.memory.pss"))
    job.step()
    job.await_two_more("process.memory.pss")
    rows = job.stop_recording()
    # The kernel may take clean pages back at any time.
    reclaimed = max(0, before + 64 * MIB - job.resident_file_bytes())
    assume(reclaimed < 32 * MIB, f"the kernel took back {reclaimed // MIB} MiB of the mapped file")
    for kind, mebibytes in {"file": 64, "shared": 32, "anonymous": 0, "pss": 96, "pss.anonymous": 0}.items():
        series = values(rows, f"process.memory.{kind}")
        least = (mebibytes - 8) * MIB - (reclaimed if kind in ("file", "pss") else 0)
        assert least <= series[-1] - series[0] <= (mebibytes + 8) * MIB, kind
