"""Checks that no two sources of a folder declare the same name as `static` or in an unnamed namespace.

A folder's sources are compiled in batches (cmake/UnityBuild.cmake). The compiler sees only the clashes within today's
batches, and takes two functions of one name for overloads, so that a source can call its neighbour's.

Usage, from the repository root: check_private_names.py FILE...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

UNNAMED_NAMESPACE = re.compile(r"^namespace \{$.*?^\} // namespace$", re.MULTILINE | re.DOTALL)
RAW_STRING = re.compile(r'R"(\w*)\(.*?\)\1"', re.DOTALL)
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
STATIC = re.compile(r"^static .*", re.MULTILINE)
# clang-format starts only namespace-level declarations in the first column. The name is the word before the
# parameters, the value or the body.
DECLARATION = re.compile(r"(?:[\w\[][\w\[\]:&* ]*? [&*]*)?(\w+)(?: final)?(?: ?[(={;\[]| : )")
DECLARES_NO_NAME = re.compile(r"(using (namespace|enum)|namespace|static_assert|[A-Z_]+\()|.*\boperator\b")
UNSCOPED_ENUM = re.compile(r"^enum (?!class)[^{]*\{(.*?)\}", re.MULTILINE | re.DOTALL)
ENUMERATOR = re.compile(r"(?:^|,)\s*(\w+)", re.MULTILINE)


def private_names(source: Path) -> Iterator[tuple[str, str]]:
    """Each name, with the first line of its declaration."""
    text = RAW_STRING.sub("", source.read_text(encoding="utf-8"))
    private = "\n".join(UNNAMED_NAMESPACE.findall(text) + STATIC.findall(text))
    for line in private.splitlines():
        bare = line
        while TEMPLATE_ARGUMENTS.search(bare):
            bare = TEMPLATE_ARGUMENTS.sub("", bare)
        if not DECLARES_NO_NAME.match(bare) and (match := DECLARATION.match(bare)):
            yield match[1], line
    for body in UNSCOPED_ENUM.findall(re.sub("//.*", "", private)):
        yield from ((name, name) for name in ENUMERATOR.findall(body))


def systems_of(source: Path) -> list[str]:
    systems = ["linux", "windows"]
    return [system for system in systems if source.stem.endswith(f"_{system}")] or systems


def batch_folder(source: Path) -> Path:
    """The subfolders of core/platform, and those of one layer of ui, share their batches."""
    return Path(*source.parts[:2]) if str(source).startswith(("ui/", "core/platform/")) else source.parent


def main(files: list[str]) -> int:
    owners: dict[tuple[Path, str, str], tuple[Path, str]] = {}
    problems = set()
    for source in sorted(Path(file) for file in files if file.endswith(".cpp")):
        for name, line in private_names(source):
            for system in systems_of(source):
                owner, first = owners.setdefault((batch_folder(source), system, name), (source, line))
                same_alias = line == first and line.startswith("using ")
                if owner != source and not same_alias:
                    problems.add(f"{source}: {name} is also declared in {owner.name}")
    for problem in sorted(problems):
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
