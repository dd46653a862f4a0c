"""Real programs with one planted bottleneck get that finding and no wrong one.

Other work on the machine can hide the planted bottleneck. Each program's own measurements say whether it did.
"""

import json
import os
import sys

import pytest

from disturbance import assume, retry_if_disturbed
from harness import REPOSITORY, TIMEOUT, cli, run_cli

MIB = 1 << 20

needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


class Run:
    def __init__(self, spawn, name, seconds=6, before=(), interval="250ms"):
        self.capture = f"{name}.loadline"
        program = [sys.executable, "-S", REPOSITORY / "tests/support/bottlenecks.py", name, seconds]
        self.recorder = spawn(cli("record", "-o", self.capture, "--interval", interval, "--", *before, *program))

    def finish(self):
        output, self.summary = self.recorder.communicate(timeout=TIMEOUT)
        assert self.recorder.returncode == 0, self.summary
        self.own = json.loads(output.splitlines()[0])
        self.really_waited = self.own["wait"] > 0.8  # The least that makes a finding: 30 % of three seconds.
        result = run_cli("report", "--json", self.capture)
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        self.found = {finding["id"]: finding for finding in report["findings"]}
        self.unchecked = {rule["id"] for rule in report["unchecked"]}
        return self

    def share(self, figure):
        return self.own[figure] / self.own["wall"]

    def allow_only(self, planted=None):
        """Holds however busy the machine was."""
        also_true = {"cpu-contention"} if self.really_waited else set()
        # A GPU, or the quota of a container around the tests, is not the program's doing.
        ours = {"single-thread-bound", "cpu-contention", "io-bound", "memory-growth"}
        assert self.found.keys() & ours <= {planted} | also_true, (self.own, self.found)
        assert planted not in self.unchecked

    def expect(self, planted):
        self.allow_only(planted)
        assert planted in self.found, (self.own, self.found)


@needs_two_cores
@pytest.mark.idle_cores
@pytest.mark.parametrize("name, words", [("hot-thread", "One thread"), ("interpreter-lock", "took turns")])
@retry_if_disturbed
def test_one_cores_worth_of_work(spawn, name, words):
    run = Run(spawn, name).finish()
    run.allow_only("single-thread-bound")
    # Its wait says nothing of the machine: each wake-up of a thread that wants the interpreter lock adds to it.
    assume(run.share("cpu") > 0.95 and run.share("idle") > 0.8,
           f"the program needs a core, and another that is idle: {run.own}")
    run.expect("single-thread-bound")
    assert words in run.found["single-thread-bound"]["summary"]


@needs_two_cores
@pytest.mark.idle_cores
def test_eight_workers_pinned_to_one_core(spawn):
    run = Run(spawn, "pinned").finish()
    run.expect("cpu-contention")
    assert "cpu-quota" not in run.found
    assert "affinity mask allows 1 of" in run.found["cpu-contention"]["summary"]
    assert "affinity mask allows 1 of" in run.summary


@retry_if_disturbed
def test_quota_is_not_called_contention(spawn, group):
    folder = group("cpu", {"cpu.cfs_quota_us": 10_000}, {"cpu.max": "10000 100000"})
    join = ["sh", "-c", 'echo $$ > "$0" && exec "$@"', folder / "cgroup.procs"]
    run = Run(spawn, "two-workers", 7, before=join).finish()
    run.allow_only("cpu-quota")
    assert not {"cpu-quota", "cpu-contention"} <= run.found.keys()
    assume(run.share("cpu") > 0.09, f"the program did not get its quota: {run.own}")
    run.expect("cpu-quota")


@needs_two_cores
@pytest.mark.idle_cores
@retry_if_disturbed
def test_workers_with_a_core_each_are_healthy(spawn):
    run = Run(spawn, "two-workers").finish()
    run.allow_only()
    assume(not run.really_waited, f"the workers need a core each: {run.own}")


def test_only_lasting_growth_is_memory_growth(spawn):
    rates = {"leak": MIB, "dirtying-workers": 2 * MIB, "idle": 0, "warm-up": 0, "sawtooth": 0, "mapped-file": 0}
    runs = {name: Run(spawn, name, 32, interval="500ms") for name in rates}
    for name, rate in rates.items():
        run = runs[name].finish()
        assert "memory-growth" not in run.unchecked, name
        if name == "mapped-file":  # Its page faults may wait for the disk.
            run.found.pop("io-bound", None)
        run.allow_only("memory-growth" if rate else None)
        if rate:
            run.expect("memory-growth")
            finding = run.found["memory-growth"]
            assert finding["evidence"][0]["value"] == pytest.approx(rate, rel=0.2)
            assert ("forked workers" in finding["summary"]) == (name == "dirtying-workers")
