"""One planted case for each GPU and DRAM rule, through the real recorder on simulated hardware."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, TIMEOUT, cli, python, run, run_cli, without_summary
from simulated_machine import SimulatedMachine

POWER_CAP, IDLE_CLOCKS = 0x4, 0x1


def gpu(utilization, mib=10_000, reasons=0, used_by_job=True):
    users = [{"pid": "$JOB", "compute_mib": mib, "utilization": utilization}] if used_by_job else []
    return {"utilization": utilization, "memory_total_mib": 80_000, "processes": users,
            "sensors": {"throttle": reasons}}


# Name: the GPUs, whether the job spins, the seconds to record, and the findings.
CASES = {
    "starved": ([gpu(15), gpu(100, used_by_job=False)], True, 7, ["gpu-starved"]),
    "bound": ([gpu(98), gpu(0, used_by_job=False)], True, 7, ["gpu-bound"]),
    "throttled": ([gpu(80, reasons=POWER_CAP)], False, 7, ["gpu-throttled"]),
    "imbalance": ([gpu(97), gpu(97), gpu(35), gpu(97)], False, 7, ["gpu-imbalance"]),
    "full": ([gpu(70, mib=79_000)], False, 7, ["gpu-memory-pressure"]),
    "reserved": ([gpu(70, mib=72_000)], False, 7, []),
    "idle": ([gpu(0, reasons=IDLE_CLOCKS)], False, 7, ["gpu-idle"]),
    "leak": ([gpu(70, mib={"ramp": [[0, 10_000], [600, 70_000]]})], False, 31, ["gpu-memory-growth"]),
}
SHORT_CASES = [name for name in CASES if name != "leak"]


class Recording:
    def __init__(self, folder, seconds, *arguments, **environment):
        self.path = folder / "run.loadline"
        command = cli("record", "-o", self.path, "--duration", seconds, *arguments)
        self.recorder = subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8",
                                         env={**os.environ, "XDG_STATE_HOME": str(folder), **environment})
        self.summary = None

    def report(self, *arguments):
        if self.summary is None:
            self.summary = self.recorder.communicate(timeout=2 * TIMEOUT)[1]
        assert self.recorder.returncode == 0, self.summary
        return run_cli("report", self.path, *arguments).stdout

    def json(self, *arguments):
        return json.loads(self.report("--json", *arguments))


def start_job(folder, spins):
    """It holds a GPU's device file open, without which it would get no name in a container."""
    (folder / "dev").mkdir()
    source = "import select\nwhile not select.select([0], [], [], %s)[0]: pass" % (0 if spins else None)
    with (folder / "dev/nvidia0").open("w") as held:
        return subprocess.Popen(python(source), stdin=subprocess.PIPE, pass_fds=[held.fileno()])


@contextlib.contextmanager
def recording_of(name, folder):
    gpus, spins, seconds, _ = CASES[name]
    libraries = os.pathsep.join(filter(None, [str(BUILD / "fake-nvml"), os.environ.get("LD_LIBRARY_PATH")]))
    (folder / "nvml.json").write_text(json.dumps({"gpus": gpus}))
    with start_job(folder, spins) as job:
        recording = Recording(folder, seconds, "--pid", job.pid, JOB=str(job.pid), LD_LIBRARY_PATH=libraries,
                              LOADLINE_FAKE_NVML=str(folder / "nvml.json"))
        recording.job = job
        with recording.recorder:
            try:
                yield recording
            finally:
                recording.recorder.kill()


@pytest.fixture
def recording(request, tmp_path):
    with recording_of(request.param, tmp_path) as started:
        yield started


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """All at once, since they mostly wait."""
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(recording_of(name, tmp_path_factory.mktemp(name))) for name in SHORT_CASES}


def ids(report):
    return [finding["id"] for finding in report["findings"]]


@pytest.mark.parametrize("name", SHORT_CASES)
def test_a_planted_case_gets_its_finding_and_no_wrong_one(recordings, name):
    _, spins, _, expected = CASES[name]
    recording = recordings[name]
    found = ids(recording.json())
    recording.job.kill()
    # A thread that spins really may lack a core, or be all that the job does.
    also_true = {"cpu-contention", "cpu-quota"} if spins else set()
    also_true |= {"single-thread-bound"} if name == "starved" else set()
    assert [each for each in found if each not in also_true] == expected
    summed_up = re.findall(r"^  ([a-z-]+), ", recording.summary, re.MULTILINE)
    assert [each for each in summed_up if each not in also_true] == expected
    assert without_summary(recording.summary) == ""


@pytest.mark.parametrize("recording", ["starved"], indirect=True)
def test_report_puts_findings_first_and_reads_a_pipe(recording):
    text = recording.report()
    assert text.splitlines()[2] == "Findings"
    headline = re.search(rf"^  gpu-starved, .* idle 85 % .* \({recording.job.pid}\) was saturated.*", text, re.M)
    assert headline and headline[0] in recording.summary.splitlines()
    assert run(["sh", "-c", 'cat "$0" | "$@"', recording.path, *cli("report", "-")]).stdout == text


@pytest.mark.parametrize("recording", ["reserved"], indirect=True)
def test_report_says_when_nothing_stands_out_and_what_it_could_not_check(recording):
    text = recording.report()
    assert "Nothing stands out" in text and "Nothing stands out" in recording.summary
    assert re.search(r"Could not be checked\n(  .*\n)*  .*gpu-memory-growth.*: it needs 30 s of data", text)
    assert "Peaks: GPU 70 %, GPU memory 70.3 GiB" in recording.summary


@pytest.mark.parametrize("recording", ["full"], indirect=True)
def test_findings_keep_to_the_range(recording):
    finding, = recording.json("--from", "1", "--to", "6.5")["findings"]
    assert finding.keys() == {"id", "from_s", "to_s", "share", "ranges", "summary", "evidence", "advice", "host"}
    assert 1 <= finding["from_s"] < finding["to_s"] <= 6.501
    assert [finding["from_s"], finding["to_s"]] in finding["ranges"] and 70 < finding["share"] <= 100
    short = recording.json("--to", "3")
    assert not short["findings"]
    assert ("gpu-bound", "it needs 5 s of data") in [(rule["id"], rule["reason"]) for rule in short["unchecked"]]


def test_dram_traffic_is_judged_against_the_peak():
    machine = SimulatedMachine(Path("machine"))
    machine.add_memory_channel(0, read=70e9, write=20e9)
    runs = []
    for folder, peak in (("near", ["--dram-peak", "100GB/s"]), ("far", ["--dram-peak", "300GB/s"]), ("unknown", [])):
        Path(folder).mkdir()
        runs.append(Recording(Path(folder), 6, "--sysroot", machine.root, *peak))
    near, far, unknown = (each.json() for each in runs)
    if any(each["id"] == "dram-bound" and "denied" in each["reason"] for each in near["unchecked"]):
        pytest.skip("needs privilege: machine-wide perf events")
    assert (ids(near), ids(far), ids(unknown)) == (["dram-bound"], [], [])
    assert any(each["id"] == "dram-bound" and "--dram-peak" in each["reason"] for each in unknown["unchecked"])


@pytest.mark.parametrize("recording", ["leak"], indirect=True)
def test_a_leak_gets_its_rate_and_the_time_left(recording):
    finding, = recording.json()["findings"]
    numbers = {each["label"]: each["value"] for each in finding["evidence"]}
    assert finding["id"] == "gpu-memory-growth"
    assert numbers["Growth"] == pytest.approx(100 * 2**20, rel=0.1)
    assert numbers["Time until it is full"] == pytest.approx(700 - 31, rel=0.1)
