# SPDX-License-Identifier: MIT
"""Fits a line by gradient descent, for three epochs of a second. An operation is one sample."""

import random
import time

import loadline

BATCH = 500


def main() -> None:
    slope = 0.0
    steps = 0
    for epoch in (1, 2, 3):
        print(loadline.checkpoint(f"epoch {epoch}"), flush=True)
        end = time.monotonic() + 1
        while time.monotonic() < end:
            loadline.pending(BATCH)
            batch = [(x, 3 * x + random.gauss(0, 0.1)) for x in (random.random() for _ in range(BATCH))]
            slope -= 0.001 * sum(2 * (slope * x - y) * x for x, y in batch) / BATCH
            loadline.operation(BATCH)
            loadline.sync()  # Where loss.item() would wait for the GPU.
            loadline.value("loss", sum((slope * x - y) ** 2 for x, y in batch) / BATCH)
            steps += 1
    loadline.pending(0)
    print(loadline.checkpoint("done"))
    print(f"Total: {steps * BATCH} operations, {steps} syncs")


if __name__ == "__main__":
    main()
