"""No output has the secrets of a watched command line."""

import ctypes
import os
import struct
import subprocess
from pathlib import Path

import pytest

from harness import cli, python, run_cli

SECRET = f"hunter{os.getpid()}Sesame"  # A process list also has the jobs of tests that run meanwhile.
ARGUMENTS = ["--max-tokens", "4096", "--hf-token", SECRET, f"wandb.api_key={SECRET}", "--password", f"two {SECRET}",
             f"--data=https://me:{SECRET}@example.org/a?token={SECRET}", f'{{"api_key": "{SECRET}"}}',
             f"HF_TOKEN={SECRET} curl -H 'Authorization: Bearer {SECRET}'", f"hf_{SECRET * 3}"]
MASKED = b"--max-tokens 4096 --hf-token *** wandb.api_key=*** --password *** --data=https://***@example.org/a?token=***"
HEADER = struct.Struct("<4sBBIIqqI")  # Of a block, as docs/capture-format.md gives it.
ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_createDStream.restype = ctypes.c_void_p


class Buffer(ctypes.Structure):
    _fields_ = [("data", ctypes.c_char_p), ("size", ctypes.c_size_t), ("position", ctypes.c_size_t)]


def blocks(stream):
    """The kind, the times and the decompressed contents of each block of a capture, or message of an agent."""
    context = ctypes.c_void_p(ZSTD.ZSTD_createDStream())
    while header := stream.read(HEADER.size):
        _, _, kind, packed_size, size, after, until, _ = HEADER.unpack(header)
        contents = ctypes.create_string_buffer(size + 1)
        output = Buffer(ctypes.cast(contents, ctypes.c_char_p), size + 1, 0)
        ZSTD.ZSTD_decompressStream(context, ctypes.byref(output),
                                   ctypes.byref(Buffer(stream.read(packed_size), packed_size, 0)))
        assert output.position == size
        yield kind, after, until, contents.raw[:size]


def block(kind, after, until, contents):
    """The contents are stored as one raw block of a zstd frame (RFC 8878), which stays open for a message."""
    last = kind < 16
    packed = b"\x28\xb5\x2f\xfd\x00\x38" + (len(contents) * 8 + last).to_bytes(3, "little") + contents
    header = HEADER.pack(b"\x89LDL", 1, kind, len(packed), len(contents), after, until, 0)[:-4]
    checksum = 2166136261
    for byte in header:
        checksum = (checksum ^ byte) * 16777619 % 2**32
    return header + struct.pack("<I", checksum) + packed


def decompressed(path):
    with open(path, "rb") as capture:
        return b"".join(contents for *_, contents in blocks(capture))


def succeed(*arguments):
    """Leaves what the command printed in a file, to be searched with the rest."""
    result = run_cli(*arguments)
    assert result.returncode == 0, result.stderr
    with open("printed.txt", "a") as printed:
        printed.write(result.stdout + result.stderr)


def assert_no_file_has_the_secret():
    folders = [Path(), *(Path(os.environ[f"XDG_{kind}_HOME"]) for kind in ("CACHE", "CONFIG", "DATA", "STATE"))]
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert any(path.suffix == ".log" for path in files)
    for path in files:
        assert SECRET.encode() not in (decompressed(path) if path.suffix == ".loadline" else path.read_bytes()), path


@pytest.fixture
def job(spawn):
    process = spawn(python("print(flush=True); input()", *ARGUMENTS))
    process.stdout.readline()
    return process


def test_nothing_that_is_made_of_a_launched_command_has_its_secrets():
    for name in ("run.loadline", "run.csv", "run.json"):
        succeed("record", "--verbose", "-o", name, "--interval", "50ms", "--", "sh", "-c", "sleep 0.5; :", *ARGUMENTS)
    for options in (["copy.loadline"], ["long.csv"], ["wide.csv", "--wide"], ["trace.json"]):
        succeed("export", "run.loadline", "-o", *options)
    for options in ([], ["--json"]):
        succeed("report", "run.loadline", *options)
        succeed("compare", "run.loadline", "copy.loadline", *options)
    result = run_cli("record", "-o", "typo.csv", "--", f"HF_TOKEN={SECRET}", "true")
    assert "HF_TOKEN=***: command not found" in result.stderr

    assert_no_file_has_the_secret()
    assert MASKED in decompressed("run.loadline")
    assert b"max-tokens" not in Path("run.json").read_bytes() + Path("trace.json").read_bytes()


def test_cmdline_matches_a_secret_and_keeps_it_out(job):
    succeed("record", "-o", "run.loadline", "--duration", "1s", "--cmdline", f"*--hf-token {SECRET} *")
    succeed("record", "-o", "none.loadline", "--duration", "100ms", "--cmdline", f"*--hf-token {SECRET}-other*")
    assert MASKED in decompressed("run.loadline")
    assert "no process matched the command line '*--hf-token ***'" in Path("printed.txt").read_text()
    assert_no_file_has_the_secret()


def test_command_lines_can_be_left_out(job):
    succeed("record", "-o", "run.loadline", "--duration", "500ms", "--pid", job.pid)
    succeed("record", "-o", "without.loadline", "--duration", "500ms", "--pid", job.pid, "--no-command-lines")
    succeed("export", "run.loadline", "-o", "copy.loadline", "--no-command-lines")
    assert MASKED in decompressed("run.loadline")
    assert b"max-tokens" not in decompressed("without.loadline") + decompressed("copy.loadline")


def test_the_secrets_in_an_old_capture_are_not_exported(spawn):
    job = spawn(python("print(flush=True); input()", "--other", SECRET))
    job.stdout.readline()
    succeed("record", "-o", "run.loadline", "--duration", "500ms", "--pid", job.pid)
    with open("run.loadline", "rb") as new:
        old = b"".join(block(*head, contents.replace(b"--other", b"--token")) for *head, contents in blocks(new))
    Path("old.loadline").write_bytes(old)
    assert f"--token {SECRET}".encode() in decompressed("old.loadline")

    succeed("export", "old.loadline", "-o", "copy.loadline")
    assert b"--token ***" in decompressed("copy.loadline") and SECRET.encode() not in decompressed("copy.loadline")


def test_an_agent_matches_a_secret_and_sends_it_in_no_frame_and_no_process_list(job):
    def field(tag, contents):
        return bytes([tag * 2 + 1, len(contents)]) + contents

    interval, process_list, timeout = b"\x10\xc0\x9a\x0c", b"\x18\x02", b"\x04\x80\x9c\x9c\x39"  # 100 ms, yes, 60 s
    start = field(1, field(4, field(1, f"*--hf-token {SECRET} *".encode())) + interval + process_list) + timeout
    frame, rows = 35, 36
    with subprocess.Popen(cli("agent"), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        agent.stdin.write(agent.stdout.readline() + block(16, 0, 0, start))
        agent.stdin.flush()
        missing = {frame, rows}
        for kind, _, _, contents in blocks(agent.stdout):
            assert SECRET.encode() not in contents
            missing -= {kind} if MASKED in contents else set()
            if not missing:
                break
        assert not missing
