"""The project's own checks can fail, and its installer does no more than it must."""

import itertools
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from disturbance import assume, retry_if_disturbed
from harness import BUILD, REPOSITORY, run

pytestmark = pytest.mark.uninstrumented

TOOLS = REPOSITORY / "tools"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def fake_program(name, script):
    write(f"bin/{name}", f"#!/bin/sh\n{script}\n")
    os.chmod(f"bin/{name}", 0o755)


def run_with_only_fakes(command):
    """PATH holds the fake programs and a few harmless ones, so nothing can reach the real apt-get."""
    os.makedirs("bin", exist_ok=True)
    for name in ("bash", "dirname", "env", "grep", "mktemp", "nproc", "rm", "sed", "tee"):
        if not os.path.exists(f"bin/{name}"):
            os.symlink(shutil.which(name), f"bin/{name}")
    return run(command, env={"PATH": os.path.abspath("bin")})


@pytest.mark.parametrize("file, header, allowed", [
    ("core/model/a.h", "<vector>", True),
    ("core/model/a.h", '"core/platform/files/files.h"', False),
    ("core/collect/a.h", '"core/platform/files/files.h"', True),
    ("core/collect/a.h", '"core/sampling/sampler.h"', False),
    ("core/history/a.h", '"ui/theme.h"', False),
    ("core/history/a.h", "<QtCore/QString>", False),
    ("app/cli/a.h", "<QString>", False),
    ("ui/feeds/a.h", '"core/sampling/sampler.h"', True),
    ("ui/feeds/a.h", "<core/collect/batch.h>", False),
    ("ui/feeds/a.h", '"ui/../core/collect/batch.h"', False),
    ("ui/feeds/a.h", '"tests/support/manual_clock.h"', False),
    ("ui/pages/findings/a.h", '"ui/session/session.h"', True),
    ("ui/pages/findings/a.h", '"ui/pages/page.h"', True),
    ("ui/session/a.h", '"ui/models/report.h"', False),
    ("ui/timeline/tracks/a.h", '"ui/shell/main_window.h"', False),
    ("ui/timeline/a.h", "<qcustomplot.h>", True),
    ("ui/pages/a.h", "<qcustomplot.h>", False),
    ("ui/pages/a.h", "<fmt/format.h>", True),
    ("ui/pages/a.h", "<unistd.h>", False),
    ("ui/pages/a.h", '"core/platform/process/fork_linux.h"', False),
    ("core/platform/a.h", "<windows.h>", False),
    ("core/platform/a_linux.h", "<sys/stat.h>", True),
])
def test_include_directions(file, header, allowed):
    write(file, f"#pragma once\n#include {header}\n")
    result = run([sys.executable, TOOLS / "check_includes.py", file])
    assert (result.returncode, result.stdout.split(" ")[0]) == ((0, "") if allowed else (1, f"{file}:2:"))


@pytest.mark.parametrize("other, first, second, clash", [
    ("a/two.cpp", "int widthOf(int column)", "double widthOf(Column column)", "widthOf"),
    ("a/two.cpp", "constexpr int margin = 4;", "constexpr std::array<int, 2> margin{4, 2};", "margin"),
    ("a/two.cpp", "struct Cause final : Base {", "enum class Cause : std::uint8_t {", "Cause"),
    ("a/two.cpp", "using Kind = Row::Kind;", "using Kind = Rule::Kind;", "Kind"),
    ("a/two.cpp", "using Kind = Row::Kind;", "using Kind = Row::Kind;", None),
    ("a/two.cpp", "enum Tag { First = 1,\n    Ids };", "std::vector<int>\nIds(int count)", "Ids"),
    ("a/two.cpp", "bool operator==(A, A)", "bool operator==(B, B)", None),
    ("a/two.cpp", "TEST(Suite, One)", "TEST(Suite, Two)", None),
    ("a/two.cpp", "int width = 0;", "    int width = 0;", None),
    ("b/two.cpp", "int width = 0;", "int width = 0;", None),
    ("a/two_windows.cpp", "int width = 0;", "int width = 0;", None),
])
def test_private_names_of_a_folder_must_differ(other, first, second, clash):
    files = {"a/one_linux.cpp": first, other: second}
    for file, line in files.items():
        write(file, f"namespace loadline {{\nnamespace {{\n\n{line}\n\n}} // namespace\n}} // namespace loadline\n")
    result = run([sys.executable, TOOLS / "check_private_names.py", *files])
    expected = (1, f"{other}: {clash} is also declared in one_linux.cpp\n") if clash else (0, "")
    assert (result.returncode, result.stdout) == expected


def product_commands():
    commands = [entry["command"] for entry in json.loads((BUILD / "compile_commands.json").read_text())]
    return [command for command in commands if re.search(r" -o (app|core|ui)/", command)]


def test_no_shipped_source_has_an_optimisation_level_of_its_own():
    """The linker keeps one copy of each template, so one unoptimised object can slow the whole program."""
    assert len({tuple(re.findall(r" -O\w*", command)) for command in product_commands()}) == 1


def test_the_build_keeps_to_its_budget_of_objects():
    """docs/performance.md says where the budget comes from."""
    if "CMAKE_UNITY_BUILD:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("needs a unity build")
    assert 0 < len(product_commands()) <= 105


@pytest.mark.skipif(not shutil.which("clang-tidy-22"), reason="clang-tidy-22 is not installed")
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
def test_skips_are_shown_and_can_be_forbidden(output):
    def run_tests(reason, *wrapper):
        write("build/debug/Testing/Temporary/LastTest.log", output.format(reason))
        result = run_with_only_fakes([*wrapper, "tools/run-tests", "debug"])
        assert reason in result.stdout
        return result.returncode

    shutil.copytree(TOOLS, "tools")
    fake_program("ctest", "exit 0")
    for reason in ("needs privilege: CAP_PERFMON", "disturbed 8 times"):
        assert run_tests(reason) == 0
        assert run_tests(reason, "tools/forbid-skips") == 1
    assert run_tests("needs samples: none here", "tools/forbid-skips") == 0


def test_a_failure_with_no_skip_is_still_one():
    assert run([TOOLS / "forbid-skips", "sh", "-c", "exit 3"]).returncode == 3


@pytest.mark.parametrize("disturbances, outcome", [(7, "passed"), (8, "skipped")])
def test_a_disturbed_test_is_tried_eight_times_and_then_skips(disturbances, outcome):
    @retry_if_disturbed
    def attempt():
        assert not os.listdir()
        Path("left behind").touch()
        assume(next(attempts) >= disturbances, "busy")
        return "passed"

    attempts = itertools.count()
    try:
        result = attempt()
    except pytest.skip.Exception:
        result = "skipped"
    assert (result, next(attempts)) == (outcome, 8)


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
