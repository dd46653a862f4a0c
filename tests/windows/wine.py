"""Runs the programs of build/windows under Wine. What reads their output is in tests/e2e/harness.py."""

import subprocess

from harness import REPOSITORY, TIMEOUT, read_csv, run

BUILD = REPOSITORY / "build/windows"
PREFIX = BUILD / "wine"
CLI = BUILD / "bin/loadline-cli.exe"


def windows_path(path):
    """Wine shows the root as drive Z."""
    return "Z:" + str(path).replace("/", "\\")


def program(name):
    """A program of tests/windows/CMakeLists.txt, by its Windows path."""
    return windows_path(BUILD / f"bin/{name}.exe")


def wine(*arguments):
    return ["wine", *map(str, arguments)]


def cli(*arguments):
    return wine(CLI, *arguments)


def run_cli(*arguments, **options):
    return run(cli(*arguments), **options)


def run_binary(command, given=b""):
    """Runs a command with no change to the bytes that go in and out."""
    return subprocess.run(command, input=given, capture_output=True, timeout=TIMEOUT)


def record(*arguments, **options):
    """Runs `record`, which must succeed, and returns its rows."""
    result = run_cli("record", "-o", "recorded.csv", "--force", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return read_csv("recorded.csv")
