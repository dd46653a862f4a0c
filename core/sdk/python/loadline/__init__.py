# SPDX-License-Identifier: MIT
# Copyright (c) 2026 The Loadline authors
"""Tells Loadline what a program is doing.

    loadline.operation()
    print(loadline.checkpoint("epoch 1"))

Every function may be called from any thread, and works with no monitor running.
"""

from __future__ import annotations

import contextlib
import operator
import os
import struct
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

try:
    import ctypes

    _libc: Any = None if sys.platform == "win32" else ctypes.CDLL(None)
except (ImportError, OSError):  # Python can be built without ctypes, or linked statically.
    _libc = None

__all__ = ["Checkpoint", "Memory", "Stats", "checkpoint", "memory", "operation", "pending", "reset", "stats", "sync",
           "value"]

# The layout of loadline_probe.h, which describes it, in 64-bit words.
_MAGIC, _VERSION, _PID, _CREATED, _HEAP_TIME, _HEAP_USED, _HEAP_RESERVED = range(7)
_OPERATIONS, _SYNCS = 8, 16
_PENDING, _PENDING_SET, _VALUE_COUNT, _VALUES_REFUSED, _CHECKPOINT_COUNT = range(24, 29)
_VALUES, _VALUE_WORDS, _VALUE_SLOTS, _NAME_BYTES = 32, 8, 64, 56
_CHECKPOINTS, _CHECKPOINT_WORDS, _CHECKPOINT_SLOTS, _LABEL_BYTES = 544, 16, 1024, 96
_SIZE = 8 * (_CHECKPOINTS + _CHECKPOINT_WORDS * _CHECKPOINT_SLOTS)
_WORD = 2**64 - 1


@dataclass(frozen=True)
class Memory:
    """Bytes. A figure that this system does not have is None."""

    resident: int | None = None
    peak_resident: int | None = None
    private_footprint: int | None = None
    heap_reserved: int | None = None
    heap_used: int | None = None


@dataclass(frozen=True)
class Stats:
    """Since the first call of the probe, or the last reset()."""

    elapsed_seconds: float
    operations: int
    syncs: int
    pending: int
    operations_per_second: float
    memory: Memory


@dataclass(frozen=True)
class Checkpoint:
    """Prints as one line. The phase is the time since the checkpoint before, or reset()."""

    label: str
    stats: Stats
    phase_seconds: float
    phase_operations: int
    phase_operations_per_second: float

    def __str__(self) -> str:
        now = self.stats
        size = "unavailable" if now.memory.resident is None else f"{now.memory.resident / 2**20:.1f} MiB"
        return (f"[{self.label}] memory {size} | operations {now.operations} (+{self.phase_operations}, "
                f"{self.phase_operations_per_second:.1f}/s) | syncs {now.syncs} | pending {now.pending} | "
                f"{now.elapsed_seconds:.3f} s")


def operation(n: int = 1) -> None:
    """Counts finished units of work."""
    _add(_OPERATIONS, n)


def sync(n: int = 1) -> None:
    """Counts waits for the GPU."""
    _add(_SYNCS, n)


def pending(n: int) -> None:
    """Sets how many operations are queued or in flight."""
    count = _count(n)
    with _lock:
        block = _block or _attach()
        block.words[_PENDING] = count
        block.words[_PENDING_SET] = 1


def value(name: str, x: float) -> bool:
    """Sets a named value, such as a loss. Names are cut at 55 bytes. False if there are 64 other names already."""
    key = _fit(name, _NAME_BYTES)
    bits = int.from_bytes(struct.pack("d", float(x)), sys.byteorder)
    with _lock:
        block = _block or _attach()
        if key not in block.slots and len(block.slots) == _VALUE_SLOTS:
            block.words[_VALUES_REFUSED] += 1
            return False
        slot = block.slots.setdefault(key, len(block.slots))
        at = _VALUES + slot * _VALUE_WORDS
        block.words[at] = bits
        block.write(at + 1, key)
        block.publish(_VALUE_COUNT, len(block.slots))
        return True


def memory() -> Memory:
    """Measures the program's memory.

    The heap figures that a monitor sees are those of the last call of this, of stats() or of checkpoint(). The
    allocator walks its free lists for them, so keep the three out of inner loops.
    """
    measured = _measure()
    with _lock:
        block = _block or _attach()
        block.words[_HEAP_USED] = measured.heap_used or 0
        block.words[_HEAP_RESERVED] = measured.heap_reserved or 0
        block.publish(_HEAP_TIME, 0 if measured.heap_used is None else time.monotonic_ns())
    return measured


def stats() -> Stats:
    """Time, counts, their rate and memory."""
    measured = memory()
    with _lock:
        block = _block or _attach()
        return block.stats(block.moment(), measured)


def checkpoint(label: str) -> Checkpoint:
    """Marks this moment on the monitor's timeline, where the label is cut at 95 bytes. Prints nothing."""
    text = _fit(label, _LABEL_BYTES)
    measured = memory()
    with _lock:
        block = _block or _attach()
        last, now = block.last_checkpoint, block.moment()
        block.last_checkpoint = now
        block.append(text, now)
        return Checkpoint(label, block.stats(now, measured), *now.since(last))


def reset() -> None:
    """Starts the time and the counts of stats() and checkpoint() from zero.

    A monitor's totals, the pending count, named values and peak memory stay.
    """
    with _lock:
        block = _block or _attach()
        block.start = block.last_checkpoint = block.moment()


def _count(n: int) -> int:
    count = operator.index(n)
    if not 0 <= count <= _WORD:
        raise ValueError(f"a count must be from 0 to 2**64 - 1, not {count}")
    return count


def _add(word: int, n: int) -> None:
    count = _count(n)
    with _lock:
        words = (_block or _attach()).words
        words[word] = (words[word] + count) & _WORD


def _fit(text: str, room: int) -> bytes:
    """The start of the text that ends between two characters, padded with at least one NUL."""
    cut = str(text).partition("\0")[0].encode(errors="replace")[:room - 1]
    return cut.decode(errors="ignore").encode().ljust(room, b"\0")


class _Moment(NamedTuple):
    time: int
    operations: int
    syncs: int

    def since(self, earlier: _Moment) -> tuple[float, int, float]:
        """Seconds, operations and their rate."""
        seconds, operations = (self.time - earlier.time) / 1e9, (self.operations - earlier.operations) & _WORD
        return seconds, operations, operations / seconds if seconds > 0 else 0.0


class _Block:
    """Used under _lock."""

    def __init__(self) -> None:
        self.file: tuple[int, os.stat_result] | None = None
        self.bytes = self.share() or memoryview(bytearray(_SIZE))
        self.words = self.bytes.cast("Q")
        self.slots: dict[bytes, int] = {}
        self.start = self.last_checkpoint = self.moment()
        self.barrier = threading.Lock()
        self.words[_VERSION] = 1
        self.words[_PID] = os.getpid()
        self.words[_CREATED] = self.start.time
        self.publish(_MAGIC, 0x454E494C44414F4C)

    def share(self) -> memoryview | None:
        # Through the C library, since conda's Pythons can lack os.memfd_create, and an mmap object would later close
        # a descriptor that may by then be another file's.
        if sys.platform != "linux" or not hasattr(_libc, "memfd_create"):
            return None
        import fcntl

        close_on_exec_and_sealable, add_seals, seal_seals_and_size, read_and_write, shared = 3, 1033, 7, 3, 1
        created = _libc.memfd_create(b"loadline-probe", close_on_exec_and_sealable)
        if created < 0:
            return None
        try:
            os.ftruncate(created, _SIZE)
            fcntl.fcntl(created, add_seals, seal_seals_and_size)
            # In the place of a closed standard stream, it would be printed into.
            file = fcntl.fcntl(created, fcntl.F_DUPFD_CLOEXEC, 3)
        except OSError:
            return None
        finally:
            os.close(created)
        _libc.mmap.restype = ctypes.c_void_p
        address = _libc.mmap(None, ctypes.c_size_t(_SIZE), read_and_write, shared, file, ctypes.c_long(0))
        if address == ctypes.c_void_p(-1).value:
            os.close(file)
            return None
        self.file = file, os.fstat(file)
        return memoryview((ctypes.c_ubyte * _SIZE).from_address(address)).cast("B")

    def close(self) -> None:
        """Leaves the mapping, which a call that a signal handler interrupted may still use."""
        with contextlib.suppress(OSError):
            # The program may have closed the descriptor, and its number may now be another file's.
            if self.file and os.path.samestat(os.fstat(self.file[0]), self.file[1]):
                os.close(self.file[0])

    def fence(self) -> None:
        """Python has no memory fences, but a lock's release and the next acquire keep stores in order."""
        self.barrier.acquire(blocking=False)
        with contextlib.suppress(RuntimeError):  # A signal handler has just released it.
            self.barrier.release()
        self.barrier.acquire(blocking=False)

    def publish(self, word: int, number: int) -> None:
        self.fence()
        self.words[word] = number

    def write(self, word: int, text: bytes) -> None:
        self.bytes[8 * word:8 * word + len(text)] = text

    def moment(self) -> _Moment:
        return _Moment(time.monotonic_ns(), self.words[_OPERATIONS], self.words[_SYNCS])

    def stats(self, now: _Moment, measured: Memory) -> Stats:
        seconds, operations, rate = now.since(self.start)
        return Stats(seconds, operations, (now.syncs - self.start.syncs) & _WORD, self.words[_PENDING], rate, measured)

    def append(self, label: bytes, now: _Moment) -> None:
        number = self.words[_CHECKPOINT_COUNT]
        at = _CHECKPOINTS + number % _CHECKPOINT_SLOTS * _CHECKPOINT_WORDS
        self.words[at] = 0
        self.fence()
        self.words[at + 1], self.words[at + 2], self.words[at + 3] = now
        self.write(at + 4, label)
        self.publish(at, number + 1)
        self.publish(_CHECKPOINT_COUNT, number + 1)


# Re-entrant, since a signal handler or a finaliser may count in the middle of a call.
_lock = threading.RLock()
_block: _Block | None = None


def _attach() -> _Block:
    global _block
    block = _Block()
    _block = _block or block
    return _block


def _start_afresh_in_child() -> None:
    global _block, _lock
    if _block:
        _block.close()
    _block, _lock = None, threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh_in_child)


def _structure(layout: str) -> Any:
    """A C structure with fields f0, f1 and so on. I is 32 bits, Q is 64 and N is size_t."""
    kinds = {"I": ctypes.c_uint32, "Q": ctypes.c_uint64, "N": ctypes.c_size_t}
    return type("Fields", (ctypes.Structure,), {"_fields_": [(f"f{i}", kinds[k]) for i, k in enumerate(layout)]})


if sys.platform == "linux":
    _mallinfo = getattr(_libc, "mallinfo2", None) or getattr(_libc, "mallinfo", None)
    if _mallinfo:
        _mallinfo.restype = _structure(10 * ("N" if hasattr(_libc, "mallinfo2") else "I"))

    def _heap(data: int | None) -> tuple[int | None, int | None]:
        # Before glibc 2.33, the fields wrap at 4 GiB.
        if not _mallinfo or (not hasattr(_libc, "mallinfo2") and (data is None or data >= 2**32)):
            return None, None
        heap = _mallinfo()
        arena, mapped, used = heap.f0, heap.f4, heap.f7
        # With a sanitizer or another allocator in its place, glibc's holds nothing.
        return (arena + mapped, used + mapped) if arena + mapped else (None, None)

    def _measure() -> Memory:
        sizes: dict[bytes, int] = {}
        with contextlib.suppress(OSError), open("/proc/self/status", "rb") as status:
            sizes = {line.split()[0]: int(line.split()[1]) * 1024 for line in status
                     if line.startswith((b"Vm", b"Rss"))}
        private = sizes[b"RssAnon:"] + sizes.get(b"VmSwap:", 0) if b"RssAnon:" in sizes else None
        return Memory(sizes.get(b"VmRSS:"), sizes.get(b"VmHWM:"), private, *_heap(sizes.get(b"VmData:")))

elif sys.platform == "darwin" and _libc:
    _TaskVmInfo, _MallocStatistics = _structure(19 * "Q"), _structure("INNN")

    def _measure() -> Memory:
        task, heap = _TaskVmInfo(), _MallocStatistics()
        _libc.malloc_zone_statistics(None, ctypes.byref(heap))
        task_vm_info, count = 22, ctypes.c_uint32(ctypes.sizeof(task) // 4)
        own_task = ctypes.c_uint32.in_dll(_libc, "mach_task_self_")
        if _libc.task_info(own_task, task_vm_info, ctypes.byref(task), ctypes.byref(count)) != 0:
            return Memory(heap_reserved=heap.f3, heap_used=heap.f1)
        return Memory(resident=task.f2, peak_resident=task.f3, private_footprint=task.f18, heap_reserved=heap.f3,
                      heap_used=heap.f1)

elif sys.platform == "win32" and "ctypes" in globals():
    _ProcessMemoryCounters, _HeapSummary = _structure("II" + 9 * "N"), _structure("INNNN")
    _kernel = ctypes.WinDLL("kernel32")
    _kernel.GetCurrentProcess.restype = _kernel.GetProcessHeap.restype = ctypes.c_void_p

    def _measure() -> Memory:
        counters, heap = _ProcessMemoryCounters(), _HeapSummary(ctypes.sizeof(_HeapSummary))
        counted = _kernel.K32GetProcessMemoryInfo(ctypes.c_void_p(_kernel.GetCurrentProcess()), ctypes.byref(counters),
                                                  ctypes.sizeof(counters))
        summed = _kernel.HeapSummary(ctypes.c_void_p(_kernel.GetProcessHeap()), 0, ctypes.byref(heap))
        resident, peak, private = (counters.f3, counters.f2, counters.f10) if counted else (None, None, None)
        committed, allocated = (heap.f2, heap.f1) if summed else (None, None)
        return Memory(resident, peak, private, committed, allocated)

else:
    def _measure() -> Memory:
        return Memory()
