#!/usr/bin/python3
"""Regenerates the pictures in docs/images: the real window, on simulated machines.

Needs Xvfb, xdotool and ImageMagick, and the targets loadline and fake-nvml; --review needs loadline-bench-capture too.
The DRAM track needs the right to count perf events machine-wide. Nothing of the real machine is read, so none of its
processes or paths can show.
"""

import argparse
import contextlib
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from photography import Look, opened
from staged_jobs import EIGHT_RANKS, IDLE, THOUSAND_THREADS, TRAINING
from staged_machine import Process, StagedMachine

SUPPORT = Path(__file__).resolve().parent
REPOSITORY = SUPPORT.parents[1]


@dataclass(frozen=True)
class Scene:
    processes: list[Process] | None  # None opens a day-long capture.
    seconds: float  # How long the window runs before it is worked.
    gpus: str = ""  # The fake NVML's scenario.
    cores: int = 16
    arguments: Sequence[str] = ()


@dataclass(frozen=True)
class Shot:
    look: Look
    settings: Sequence[str] = ()
    steps: Sequence[str] = ()


SCENES = {
    "training": Scene(TRAINING, 66, "fake_nvml/scenarios/two_gpus.json"),
    "first-start": Scene(IDLE, 5),
    "empty-filter": Scene(TRAINING, 8, "fake_nvml/scenarios/two_gpus.json"),
    "eight-gpus": Scene(EIGHT_RANKS, 40, "machines/server-8-gpus/nvml.json", 64),
    "thousand-threads": Scene(THOUSAND_THREADS, 34, cores=768, arguments=("--pid", "4900", "--interval", "1s")),
    "day": Scene(None, 12),
}
NO_PICKER = "window/shows/processList=false"
HALF_MINUTE = "timeline/spanNanoseconds=30000000000"
SELECT = ("point 0.45 0.175", "mousedown 1", "point 0.5 0.175", "point 0.56 0.175", "mouseup 1", "point 0.5 0")

DOCS = {
    "training": {
        "window": Shot(Look("light", 1600, 1190)),
        "dark": Shot(Look("dark", 1280, 800), [NO_PICKER]),
        "thread-map": Shot(Look("light", 1440, 846), [NO_PICKER, "window/shows/inspector=true",
                                                      "timeline/threadsShare=0.55"], SELECT),
    },
    "eight-gpus": {"eight-gpus": Shot(Look("light", 1280, 940), [NO_PICKER, HALF_MINUTE])},
}


def review_set() -> dict[str, dict[str, Shot]]:
    looks = {f"{scheme}-{name}": Look(scheme, *size) for scheme in ("light", "dark")
             for name, size in (("small", (1024, 640)), ("2x", (1440, 900, 2)))}
    steps = {"first-start": (), "empty-filter": ("key ctrl+f", "type nothing", "key F8", "key ctrl+p"),
             "eight-gpus": (), "thousand-threads": (), "day": ()}
    return {scene: {f"{scene}-{name}": Shot(look, [HALF_MINUTE], steps[scene]) for name, look in looks.items()}
            for scene in steps}


@contextlib.contextmanager
def staged(scene: Scene, build: Path, folder: Path) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The window's command and environment, while the scene's machine runs."""
    (folder / "no-gpus.json").write_text('{"gpus": []}')
    environment = {
        **os.environ,
        **{f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA", "STATE")},
        "LD_LIBRARY_PATH": str(build / "fake-nvml"),
        "LOADLINE_FAKE_NVML": str(SUPPORT / scene.gpus if scene.gpus else folder / "no-gpus.json"),
        "TRAINER_PID": "4121",
        "SERVER_PID": "4200",
    }
    command = [str(build / "bin/loadline"), *scene.arguments]
    if scene.processes is None:
        capture = str(folder / "day.loadline")
        subprocess.run([build / "bin/loadline-bench-capture", capture, "2880", "30000"], check=True,
                       stdout=subprocess.DEVNULL)
        yield [*command, capture], environment
    else:
        machine = StagedMachine(folder / "root", scene.processes, scene.cores, dram=bool(scene.gpus))
        with machine.running():
            yield [*command, "--sysroot", str(machine.root)], environment


def shoot(scene: Scene, shots: Mapping[str, Shot], build: Path, output: Path, palette: bool) -> None:
    """All of a scene's windows watch one machine, side by side."""
    with tempfile.TemporaryDirectory() as folder, staged(scene, build, Path(folder)) as (command, environment):
        def take(name: str) -> None:
            shot = shots[name]
            with opened(command, environment, Path(folder) / name, shot.look, shot.settings) as window:
                time.sleep(scene.seconds)
                window.work(shot.steps)
                time.sleep(1.5)
                window.photograph(output / f"{name}.png", palette)

        with ThreadPoolExecutor(len(shots)) as pool:
            list(pool.map(take, shots))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build/release", help="the build folder")
    parser.add_argument("--output", type=Path, default=REPOSITORY / "docs/images", help="for the docs' pictures")
    parser.add_argument("--review", type=Path, metavar="FOLDER",
                        help="write the hard cases here instead: light and dark, small and at scale 2")
    parser.add_argument("--scene", choices=SCENES, action="append", help="only this scene; may be repeated")
    parser.add_argument("--show", action="store_true", help="open the window on this display, and take no picture")
    options = parser.parse_args()
    build = options.build.resolve()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # A machine keeps two open for each thread.

    if options.show:
        scene = SCENES[options.scene[0] if options.scene else "training"]
        with tempfile.TemporaryDirectory() as folder, staged(scene, build, Path(folder)) as (command, environment):
            subprocess.run(command, env=environment, check=False)
        return
    plan = review_set() if options.review else DOCS
    names = options.scene or list(plan)
    if missing := set(names) - set(plan):
        parser.error(f"this set has no picture of {', '.join(sorted(missing))}")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: shoot(SCENES[name], plan[name], build, options.review or options.output,
                                         palette=not options.review), names))


if __name__ == "__main__":
    main()
