"""The project's own checks can fail, and its installer does no more than it must."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import REPOSITORY, run

TOOLS = REPOSITORY / "tools"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def fake_program(name, script):
    write(f"bin/{name}", f"#!/bin/sh\n{script}\n")
    os.chmod(f"bin/{name}", 0o755)


def run_with_only_fakes(command, **variables):
    """PATH holds the fake programs and a few harmless ones, so nothing can reach the real apt-get."""
    os.makedirs("bin", exist_ok=True)
    for name in ("bash", "dirname", "env", "grep", "sed"):
        if not os.path.exists(f"bin/{name}"):
            os.symlink(shutil.which(name), f"bin/{name}")
    return run(command, env={"PATH": os.path.abspath("bin"), **variables})


@pytest.mark.parametrize("file, header, allowed", [
    ("core/model/a.h", "<vector>", True),
    ("core/model/a.h", '"core/platform/files.h"', False),
    ("core/collect/a.h", '"core/platform/files.h"', True),
    ("core/collect/a.h", '"core/sampling/sampler.h"', False),
    ("core/history/a.h", '"ui/theme.h"', False),
    ("core/history/a.h", "<QtCore/QString>", False),
    ("app/cli/a.h", "<QString>", False),
    ("ui/feeds/a.h", '"core/sampling/sampler.h"', True),
    ("ui/feeds/a.h", "<core/collect/batch.h>", False),
    ("ui/feeds/a.h", '"ui/../core/collect/batch.h"', False),
    ("ui/feeds/a.h", '"tests/support/manual_clock.h"', False),
    ("ui/timeline/a.h", "<qcustomplot.h>", True),
    ("ui/panels/a.h", "<qcustomplot.h>", False),
    ("ui/panels/a.h", "<fmt/format.h>", True),
    ("ui/panels/a.h", "<unistd.h>", False),
    ("ui/panels/a.h", '"core/platform/fork_linux.h"', False),
    ("core/platform/a.h", "<windows.h>", False),
    ("core/platform/a_linux.h", "<sys/stat.h>", True),
])
def test_include_directions(file, header, allowed):
    write(file, f"#pragma once\n#include {header}\n")
    result = run([sys.executable, TOOLS / "check_includes.py", file])
    assert (result.returncode, result.stdout.split(" ")[0]) == ((0, "") if allowed else (1, f"{file}:2:"))


@pytest.mark.skipif(not shutil.which("clang-tidy-22"), reason="clang-tidy-19 is not installed")
def test_tidy_cache_is_shared_by_clones_and_misses_when_a_header_changes():
    def tidy(clone, header):
        root = Path(clone).resolve()
        write(root / ".clang-tidy", "{Checks: '-*,modernize-use-nullptr', WarningsAsErrors: '*'}")
        write(root / "a.h", header)
        write(root / "a.cpp", '#include "a.h"\nNumber number = 0;\n')
        entry = {"directory": str(root), "file": f"{root}/a.cpp", "command": f"/usr/bin/c++ -c {root}/a.cpp"}
        write(root / "compile_commands.json", json.dumps([entry]))
        result = run([sys.executable, TOOLS / "tidy.py", ".", "a.cpp"], cwd=root)
        return result.returncode, result.stdout.splitlines()[-1]

    assert tidy("first", "using Number = int;") == (0, "1 files: 0 cached, 0 failed")
    assert tidy("second", "using Number = int;") == (0, "1 files: 1 cached, 0 failed")
    for _ in range(2):
        assert tidy("second", "using Number = int*;") == (1, "1 files: 0 cached, 1 failed")


@pytest.mark.parametrize("output", [
    "a_test.cpp:9: Skipped\n{}\n",
    "SKIPPED [1] test_a.py:9: {}\n",
    "SKIP   : Window::opens() {}\n",
], ids=["GoogleTest", "pytest", "Qt Test"])
def test_skips_are_shown_and_those_for_privilege_can_be_forbidden(output):
    def run_tests(reason, **variables):
        write("build/debug/Testing/Temporary/LastTest.log", output.format(reason))
        result = run_with_only_fakes(["tools/run-tests", "debug"], **variables)
        assert reason in result.stdout
        return result.returncode

    shutil.copytree(TOOLS, "tools")
    fake_program("ctest", "exit 0")
    assert run_tests("needs privilege: CAP_PERFMON") == 0
    assert run_tests("needs privilege: CAP_PERFMON", LOADLINE_REQUIRE_PRIVILEGE="1") == 1
    assert run_tests("no samples", LOADLINE_REQUIRE_PRIVILEGE="1") == 0


@pytest.mark.parametrize("user, lacking, calls", [
    (1000, ["sysstat"], []),
    (0, ["cmake", "sysstat"], ["apt-get", "apt-get"]),
    (1000, ["cmake", "sysstat"], ["sudo", "apt-get", "sudo", "apt-get"]),
])
def test_installer_adds_only_what_is_needed_and_missing(user, lacking, calls):
    packages = [line.split()[-1] for line in (TOOLS / "packages.txt").read_text().splitlines() if line]
    fake_program("dpkg-query", "printf 'installed %s\\n' " + " ".join(
        f"'{name}'" for name in packages if name not in lacking))
    fake_program("id", f"echo {user}")
    fake_program("sudo", 'echo sudo >>calls; exec "$@"')
    fake_program("apt-get", 'echo apt-get "$@" >>calls')
    write("calls", "")
    result = run_with_only_fakes([TOOLS / "install-packages", "build"])
    made = Path("calls").read_text().splitlines()
    assert (result.returncode, [call.split()[0] for call in made]) == (0, calls)
    assert result.stderr == ("Installing: cmake\n" if calls else "")
    assert not calls or made[-1].endswith("--no-install-recommends cmake")


def test_installer_lists_the_packages_on_other_systems():
    result = run_with_only_fakes([TOOLS / "install-packages", "build"])
    assert result.returncode == 0
    assert "qt6-base-dev" in result.stderr and "sysstat" not in result.stderr
