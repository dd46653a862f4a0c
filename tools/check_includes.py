"""Checks that includes point against the flow of data, and that only a system's own files use its headers.

Usage, from the repository root: check_includes.py FILE...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')
TOP_FOLDERS = ("app/", "core/", "tests/", "ui/")

MEASURING = ("core/model/", "core/platform/", "core/collect/", "core/sampling/")
STORING = ("core/model/", "core/platform/", "core/sampling/", "core/history/", "core/formats/", "core/analysis/",
           "core/alerts/", "core/remote/")
# Each may include itself and those before it.
UI_LAYERS = ("ui/settings/", "ui/theme/", "ui/widgets/", "ui/feeds/", "ui/session/", "ui/models/", "ui/timeline/",
             "ui/dialogs/", "ui/sidebar/", "ui/pages/", "ui/shell/")

# What the files of a folder may include. The first folder that holds the file counts.
ALLOWED: dict[str, tuple[str, ...]] = {
    "core/model/": MEASURING[:1],
    "core/platform/": MEASURING[:2],
    "core/sdk/examples/": ("core/sdk/",),
    "core/sdk/": (),
    "core/collect/probe/": (*MEASURING[:3], "core/sdk/"),
    "core/collect/": MEASURING[:3],
    "core/sampling/": MEASURING,
    "core/": STORING,
    "ui/timeline/": (*STORING, *UI_LAYERS[:UI_LAYERS.index("ui/timeline/") + 1], "Qt", "QCustomPlot"),
    **{layer: (*STORING, *UI_LAYERS[:number + 1], "Qt")
       for number, layer in enumerate(UI_LAYERS) if layer != "ui/timeline/"},
    "app/gui/": ("core/", "ui/", "app/common/", "app/gui/", "Qt"),
    "app/cli/": ("core/", "app/common/", "app/cli/"),
    "app/": ("core/", "app/common/"),
    "tests/": (*TOP_FOLDERS, "Qt", "QCustomPlot"),
}

PORTABLE_LIBRARIES = ("date/", "fmt/", "rapidjson/", "spdlog/", "utf8.h", "zstd.h")
OF_ONE_SYSTEM = re.compile(r".*_(linux|windows)\.(cpp|h)")


def is_of_one_system(header: str) -> bool:
    """The C++ library's headers have no ending, so any other <*.h> is taken for the system's."""
    if dependency(header) is not None:
        return OF_ONE_SYSTEM.fullmatch(header) is not None
    return header == "csignal" or (header.endswith(".h") and not header.startswith(PORTABLE_LIBRARIES))


def may_use_the_system(file: str) -> bool:
    return file.startswith(("core/sdk/", "tests/")) or (file.startswith("core/platform/") and is_of_one_system(file))


def dependency(header: str) -> str | None:
    """What ALLOWED calls this header, or None if anyone may include it."""
    if header.startswith(TOP_FOLDERS):
        return header
    if header.endswith("qcustomplot.h"):
        return "QCustomPlot"
    return "Qt" if re.fullmatch(r"Q[A-Za-z0-9]+(/.*)?|q[a-z]+\.h|.*\.moc", header) else None


def problems(file: str) -> Iterator[str]:
    folder = next((folder for folder in ALLOWED if file.startswith(folder)), None)
    if folder is None:
        yield f"{file}: no rule says what this folder may include"
        return
    for number, line in enumerate(Path(file).read_text(encoding="utf-8").splitlines(), start=1):
        if match := INCLUDE.match(line):
            bracket, header = match.groups()
            needed = dependency(header)
            if ".." in header or (needed is None and bracket == '"'):
                yield f"{file}:{number}: {header} must be named from the repository root"
            elif needed is not None and not needed.startswith(ALLOWED[folder]):
                yield f"{file}:{number}: {folder} must not include {header}"
            elif is_of_one_system(header) and not may_use_the_system(file):
                yield f"{file}:{number}: {header} is for core/platform/*_linux.* and *_windows.* only"


def main(files: list[str]) -> int:
    found = [problem for file in files for problem in problems(file)]
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
