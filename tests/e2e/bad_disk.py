"""Folders that stall or fill up for one program, through tests/support/bad_disk.cpp."""

import os
from pathlib import Path

from harness import BUILD


class BadDisk:
    def __init__(self, *folders):
        self.state = Path("bad-disk-state").resolve()
        self.folders = [Path(folder).resolve() for folder in folders]
        for folder in self.folders:
            folder.mkdir(parents=True, exist_ok=True)

    def environment(self):
        """For the program that is to meet the faults."""
        return {**os.environ,
                "LD_PRELOAD": str(BUILD / "lib/libbad-disk.so"),
                "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
                "BAD_DISK_FOLDERS": ":".join(map(str, self.folders)),
                "BAD_DISK_STATE": str(self.state)}

    def become(self, state):
        """stall, writeback, full, quota or ok."""
        draft = self.state.with_suffix(".new")
        draft.write_text(state)
        draft.replace(self.state)

    def syncs(self):
        counter = self.state.with_suffix(".syncs")
        return counter.stat().st_size if counter.exists() else 0
