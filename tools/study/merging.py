# SPDX-License-Identifier: MIT
"""Claims A7a, A7b and A8: each kind of merged transaction against its baseline."""

from output import change, write_table
from runner import Run, measure, measure_all
from scenes import MAIN

# The setting of each claim, and its count of saved transactions.
CLAIMS = {
    "A7a": ("merge-writes", "merged_writes"),
    "A7b": ("merge-reads", "merged_reads"),
    "A8": ("merge-adjacent", "merged_adjacent"),
}
FRAMES = {
    "plain": MAIN,
    "backdrop": {scene: run.options("--backdrop") for scene, run in MAIN.items()},
    "small": {scene: run.options("--backdrop --size 256x144") for scene, run in MAIN.items()},
    "spilling": {scene: run.fixed(1024, 1024) for scene, run in MAIN.items()},
}


def gain(run: Run, setting: str, saved: str) -> str:
    on = measure(run)
    if not on[saved]:
        return "none"
    off = measure(run.device(f"{setting}=off"))
    return (
        f"{change(on.dram_transactions, off.dram_transactions)} / {change(on.cycles, off.cycles)}"
    )


def study() -> None:
    measure_all(run for runs in FRAMES.values() for run in runs.values())
    rows = [
        [claim, frame, *(gain(run, *CLAIMS[claim]) for run in runs.values())]
        for claim in CLAIMS
        for frame, runs in FRAMES.items()
    ]
    write_table("merging", ["Claim", "Frame", *MAIN], rows)
