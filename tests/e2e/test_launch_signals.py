"""Signals and the terminal reach a launched command as they would in a direct run."""

import fcntl
import os
import select
import signal
import termios

import pytest

from harness import TIMEOUT, cli, python, read_csv, values, wait_for_text, without_summary

RECORD = cli("record", "-o", "run.csv", "--force", "--interval", "20ms", "--")
CAUGHT = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)

# Names each signal it gets, and exits at SIGUSR2. Loadline handles signals in turn, so a SIGUSR2 sent through it
# arrives after any copy of an earlier signal.
LISTENER = python("""if True:
    import os, signal, sys
    caught = [int(number) for number in sys.argv[1:]]
    signal.pthread_sigmask(signal.SIG_BLOCK, caught)
    if os.isatty(0):
        print("foreground", os.tcgetpgrp(0) == os.getpgrp(), "read", input())
    print("ready", flush=True)
    while (number := signal.sigwait(caught)) != signal.SIGUSR2:
        print(number.name, flush=True)
    print("pending", sorted(signal.sigpending()), flush=True)
    sys.exit(7)""", *map(int, CAUGHT))


def default_signals():
    for number in CAUGHT:
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    """A command that leads a session on a real pseudo-terminal."""

    def __init__(self, spawn, command):
        def take_terminal():
            default_signals()
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        master, slave = os.openpty()
        self.master = open(master, "r+b", buffering=0)
        self.screen = ""
        with open("errors", "w") as errors:
            self.process = spawn(command, stdin=slave, stdout=slave, stderr=errors, preexec_fn=take_terminal)
        os.close(slave)

    def type(self, keys, until):
        self.master.write(keys.encode())
        while until not in self.screen:
            assert select.select([self.master], [], [], TIMEOUT)[0], self.screen
            self.screen += self.master.read(4096).decode()


@pytest.mark.parametrize("key, name", [("\x03", "SIGINT"), ("\x1c", "SIGQUIT")])
def test_terminal_session_is_the_same_as_in_a_direct_run(spawn, key, name):
    def session(command):
        terminal = Terminal(spawn, command)
        with terminal.master:
            terminal.type("typed\n", until="ready\r\n")
            terminal.type(key, until=name + "\r\n")
            terminal.process.send_signal(signal.SIGUSR2)
            terminal.type("", until="]\r\n")
            status = terminal.process.wait(TIMEOUT)
        return status, terminal.screen.replace("^C", "").replace("^\\", "").split("\r\n")

    expected = 7, ["typed", "foreground True read typed", "ready", name, "pending []", ""]
    assert session(LISTENER) == expected
    assert session(RECORD + LISTENER) == expected
    assert values(read_csv("run.csv"), "process.cpu")


def test_ctrl_c_that_ends_the_command_gives_130_and_a_whole_file(spawn):
    terminal = Terminal(spawn, RECORD + ["cat"])
    with terminal.master:
        wait_for_text("run.csv", "process.cpu")
        terminal.type("\x03", until="")
        assert terminal.process.wait(TIMEOUT) == 130
    assert values(read_csv("run.csv"), "process.cpu", process="cat")


def test_ctrl_c_reaches_a_command_in_a_process_group_of_its_own(spawn):
    terminal = Terminal(spawn, RECORD + ["timeout", "600", "sleep", "600"])
    with terminal.master:
        wait_for_text("run.csv", ",sleep,")
        terminal.type("\x03", until="")
        assert terminal.process.wait(TIMEOUT) == 130


def test_hangup_of_the_terminal_reaches_the_command(spawn):
    terminal = Terminal(spawn, RECORD + ["sleep", "600"])
    wait_for_text("run.csv", "process.cpu")
    terminal.master.close()
    assert terminal.process.wait(TIMEOUT) == 128 + signal.SIGHUP


def as_timeout_does(pid, number):
    os.kill(pid, number)
    os.killpg(pid, number)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1], ids=lambda number: number.name)
@pytest.mark.parametrize("send", [os.kill, os.killpg, as_timeout_does])
def test_signal_reaches_the_command_once(spawn, send, number):
    recorder = spawn(RECORD + LISTENER, preexec_fn=default_signals)
    assert recorder.stdout.readline() == "ready\n"
    send(recorder.pid, number)
    assert recorder.stdout.readline() == number.name + "\n"
    recorder.send_signal(signal.SIGUSR2)
    assert (recorder.stdout.read(), without_summary(recorder.stderr.read())) == ("pending []\n", "")
    assert recorder.wait(TIMEOUT) == 7


def test_sigint_to_loadline_alone_ends_only_the_recording(spawn):
    recorder = spawn(RECORD + LISTENER, preexec_fn=default_signals)
    assert recorder.stdout.readline() == "ready\n"
    recorder.send_signal(signal.SIGINT)
    assert "waiting for" in recorder.stderr.readline()
    recorder.send_signal(signal.SIGUSR2)
    assert recorder.stdout.read() == "pending []\n"
    assert recorder.wait(TIMEOUT) == 7


def test_sigint_still_ends_the_recording_after_sigterm(spawn):
    recorder = spawn(RECORD + LISTENER, preexec_fn=default_signals)
    assert recorder.stdout.readline() == "ready\n"
    recorder.terminate()
    assert recorder.stdout.readline() == "SIGTERM\n"
    recorder.send_signal(signal.SIGINT)
    assert "to run.csv; waiting for" in recorder.stderr.readline()
