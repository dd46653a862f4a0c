"""Opens the window on a display of its own, works it with xdotool and takes its picture."""

import contextlib
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Look:
    scheme: str
    width: int
    height: int
    scale: int = 1


@contextlib.contextmanager
def running(command: Sequence[str], environment: Mapping[str, str],
            stderr: int | None = None) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass
class Window:
    look: Look
    environment: Mapping[str, str]

    def xdotool(self, *words: str) -> None:
        subprocess.run(["xdotool", *words], env=self.environment, check=True, timeout=60, stdout=subprocess.DEVNULL)

    def work(self, steps: Sequence[str]) -> None:
        """Each step is an xdotool command, but for "point X Y", whose place is in fractions of the window."""
        self.xdotool("search", "--sync", "--onlyvisible", "--name", " Loadline$", "windowfocus")
        for step in steps:
            verb, *words = step.split()
            if verb == "point":
                sides = (self.look.width, self.look.height)
                verb = "mousemove"
                words = [str(int(float(part) * side * self.look.scale)) for part, side in zip(words, sides)]
            self.xdotool(verb, *words)
            time.sleep(0.3)

    def photograph(self, file: Path, palette: bool) -> None:
        """A palette of 256 colours makes the file a third of the size."""
        file.parent.mkdir(parents=True, exist_ok=True)
        output = ["+dither", "-colors", "255", f"PNG8:{file}"] if palette else [f"PNG24:{file}"]
        subprocess.run(["import", "-silent", "-window", "root", "-strip", *output], env=self.environment, check=True,
                       timeout=120)


@contextlib.contextmanager
def opened(command: Sequence[str], environment: Mapping[str, str], home: Path, look: Look,
           settings: Sequence[str]) -> Iterator[Window]:
    """`settings` are lines for the settings file, such as "window/shows/inspector=true"."""
    lines = [f"appearance/scheme={look.scheme}", f"window/geometry=@Rect(0 0 {look.width} {look.height})", *settings]
    (home / "loadline").mkdir(parents=True)
    groups = (line.split("/", 1) for line in sorted(lines))
    text = "".join(f"[{group}]\n" + entry.replace("/", "\\") + "\n" for group, entry in groups)
    (home / "loadline/loadline.ini").write_text(text)
    screen = f"{look.width * look.scale}x{look.height * look.scale}x24"
    # Xvfb complains of each display that it finds taken.
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"],
                 environment, subprocess.DEVNULL) as xvfb:
        assert xvfb.stdout is not None
        window = Window(look, {
            **environment,
            **{f"XDG_{kind}_HOME": str(home) for kind in ("CACHE", "CONFIG", "DATA", "STATE")},
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={home}/no-bus",
            "DISPLAY": ":" + xvfb.stdout.readline().strip(),
            "QT_QPA_PLATFORM": "xcb",
            "QT_SCALE_FACTOR": str(look.scale),
        })
        window.xdotool("mousemove", str(look.width * look.scale // 2), "0")
        with running(command, window.environment):
            yield window
