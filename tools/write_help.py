"""Usage: write_help.py BUILD [--check]

Writes the options in the man pages and the shell completions from the --help of the programs in BUILD/bin.
With --check it writes nothing, and fails if a file is out of date."""

import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

RESOURCES = Path(__file__).resolve().parents[1] / "resources"

# What a value is, by its option or else by its placeholder, and the zsh function that completes that.
KINDS = {"--pid": ":pid", "--name": ":process", "--ssh": ":host", "OUT": ":file", "FILE": ":file", "DIR": ":folder"}
ZSH_ACTIONS = {":pid": "_pids", ":process": "_process_names -a", ":host": "_ssh_hosts", ":file": "_files",
               ":folder": "_files -/"}


@dataclass
class Option:
    names: list[str]
    placeholder: str
    help: str

    def completion(self) -> str:
        """One of KINDS' values, or the words to choose from, if any."""
        if re.fullmatch(r"[a-z]+(\|[a-z]+)+", self.placeholder):
            return self.placeholder.replace("|", " ")
        if self.placeholder == "SOURCE":
            return self.help.removeprefix("Switch off ").replace(",", "")
        return KINDS.get(self.names[-1], KINDS.get(self.placeholder, ""))


@dataclass
class Command:
    name: str
    summary: str
    files: list[Option] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    subcommands: list["Command"] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_help(folder: Path, name: str) -> Command:
    program, *words = name.split()
    text = subprocess.run([folder / program, *words, "--help"], check=True, stdout=subprocess.PIPE, text=True).stdout
    # After a long option, CLI11 puts the help on the next line.
    head, *paragraphs = re.sub(r"\n {20,}", "  ", text).strip().split("\n\n")
    command = Command(name, head.splitlines()[0])
    for paragraph in paragraphs:
        heading, *lines = paragraph.splitlines()
        rows = [re.split(r" {2,}", line.strip(), maxsplit=1) for line in lines]
        if heading == "Positionals:":
            command.files = [Option([], left.split()[0], help) for left, help in rows]
        elif heading == "Options:":
            for left, help in rows:
                names, _, placeholder = left.partition(" ")
                command.options.append(Option(names.split(","), placeholder, help))
        elif heading == "Subcommands:":
            command.subcommands = [read_help(folder, f"{name} {row[0]}") for row in rows]
        else:
            command.notes += paragraph.splitlines()
    if not command.options:
        sys.exit(f"`{name} --help` is not laid out as CLI11 2.1 to 2.4 do it.")
    return command


def roff(text: str) -> str:
    return text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def man(command: Command, inherited: list[Option]) -> list[str]:
    lines = []
    for option in command.files + [option for option in command.options if option not in inherited]:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.names)
        value = rf" \fI{option.placeholder}\fR" if option.placeholder else ""
        lines += [".TP", (names + value).strip(), roff(option.help) + "."]
    if command.notes:
        lines += [".PP", *map(roff, command.notes)]
    if command.subcommands:
        lines.append(".SH SUBCOMMANDS")
    for subcommand in command.subcommands:
        lines += [f".SS {subcommand.name.split()[-1]}", roff(subcommand.summary) + ".",
                  *man(subcommand, command.options)]
    return lines


def bash(command: Command) -> list[str]:
    flags = [name for option in command.options if not option.placeholder for name in option.names]
    values = [f"[{name}]='{option.completion()}'" for option in command.options if option.placeholder
              for name in option.names]
    body = [f"flags='{' '.join(flags)}'", "values=(", *(f"    {value}" for value in values), ")"]
    if command.subcommands:
        body.append(f"commands='{' '.join(each.name.split()[-1] for each in command.subcommands)}'")
    if command.files:
        body.append("files=yes")
    return case(command, body)


def zsh(command: Command) -> list[str]:
    def quoted(text: str) -> str:
        return "    '" + text.replace("'", r"'\''") + "'"

    specs = ["*:file:_files"] if command.files else []
    for option in command.options:
        help = re.sub(r"[][:]", r"\\\g<0>", option.help)
        kind = option.completion()
        action = ZSH_ACTIONS.get(kind, f"({kind})" if kind else " ")
        value = ":" + option.placeholder.replace(":", r"\:") + ":" + action if option.placeholder else ""
        for name in option.names:
            repeat, joint = ("*", "=" if name.startswith("--") else "+") if value else ("", "")
            specs.append(f"{repeat}{name}{joint}[{help}]{value}")
    body = ["specs=(", *map(quoted, specs), ")"]
    if command.subcommands:
        described = [f"{each.name.split()[-1]}:{each.summary}" for each in command.subcommands]
        body += ["subcommands=(", *map(quoted, described), ")"]
    return case(command, body)


def case(command: Command, body: list[str]) -> list[str]:
    return [f"    '{command.name}')", textwrap.indent("\n".join([*body, ";;"]), " " * 8)]


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[2:] not in ([], ["--check"]):
        sys.exit(__doc__)
    programs = [read_help(Path(sys.argv[1]) / "bin", name) for name in ("loadline", "loadline-cli")]
    commands = programs + [each for program in programs for each in program.subcommands]
    parts = {f"man/{program.name}.1": man(program, []) for program in programs}
    parts["completion/loadline.bash"] = [line for command in commands for line in bash(command)]
    parts["completion/loadline.zsh"] = [line for command in commands for line in zsh(command)]

    for name, lines in parts.items():
        old = (RESOURCES / name).read_text().splitlines()
        first, last = (number for number, line in enumerate(old) if re.search("Written by tools|End of what it", line))
        if "\n".join(old[first + 1:last]) == "\n".join(lines):
            continue
        if "--check" in sys.argv:
            sys.exit(f"resources/{name} differs from --help. Run: python3 tools/write_help.py {sys.argv[1]}")
        (RESOURCES / name).write_text("\n".join([*old[:first + 1], *lines, *old[last:], ""]))


if __name__ == "__main__":
    main()
