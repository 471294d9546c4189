# SPDX-License-Identifier: MIT
"""Claims A1 to A6: the driver's tile size against fixed ones."""

import math
from dataclasses import dataclass
from statistics import geometric_mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from output import Row, change, mebibytes, write_figure, write_table
from runner import Result, Run, measure, measure_all
from scenes import HELD_OUT, MAIN

Size = tuple[int, int]

TARGETS = {
    "8 B": "",
    "20 B": "--pixel-bytes 20",
    "40 B": "--pixel-bytes 40",
    "8 B, 4x": "--msaa 4",
}
GOAL = 1.05

# Every frame is tried with the coarse sizes, and with the fine ones near the driver's choice.
COARSE = [(side, side) for side in (16, 32, 64, 128, 256, 512, 1024)]
SQUARES = [(side, side) for side in (48, 80, 96, 112, 160, 192, 224)]
TALL = [(48, 96), (64, 128), (80, 160), (96, 192), (128, 160), (128, 256)]
WIDE = [(96, 48), (128, 64), (192, 96), (256, 128)]
FINE = SQUARES + TALL + WIDE
NEAR = 2


@dataclass
class Sweep:
    choice: Result
    fixed: dict[Size, Result]

    @property
    def best(self) -> Result:
        return min(self.fixed.values(), key=lambda result: result.cycles)

    def excess(self, result: Result) -> float:
        return result.cycles / self.best.cycles


Sweeps = dict[tuple[str, str], Sweep]


def sweep(run: Run) -> Sweep:
    choice = measure(run)
    area = math.prod(choice.tile)
    sizes = COARSE + [size for size in FINE if area / NEAR <= math.prod(size) <= area * NEAR]
    return Sweep(choice, dict(zip(sizes, measure_all(run.fixed(*size) for size in sizes))))


def sweep_all(scenes: dict[str, Run]) -> Sweeps:
    return {
        (scene, targets): sweep(run.options(options))
        for scene, run in scenes.items()
        for targets, options in TARGETS.items()
    }


def name(size: Size) -> str:
    return f"{size[0]}x{size[1]}"


def write_choices(table: str, sweeps: Sweeps) -> None:
    heading = ["Scene", "Targets", "Choice", "Cycles", "DRAM, MiB"]
    heading += ["Best fixed", "Cycles over it", "DRAM over it"]
    rows = [
        [
            *frame,
            name(sweep.choice.tile),
            sweep.choice.cycles,
            mebibytes(sweep.choice.dram_bytes),
            name(sweep.best.tile),
            change(sweep.choice.cycles, sweep.best.cycles),
            change(sweep.choice.dram_bytes, sweep.best.dram_bytes),
        ]
        for frame, sweep in sweeps.items()
    ]
    write_table(table, heading, rows)


def summary(policy: str, excesses: dict[tuple[str, str], float]) -> Row:
    worst = max(excesses, key=excesses.__getitem__)
    return [
        policy,
        f"{sum(excess <= GOAL for excess in excesses.values())} of {len(excesses)}",
        change(geometric_mean(excesses.values()), 1),
        change(excesses[worst], 1),
        ", ".join(worst),
    ]


def write_summary(tuned: Sweeps, held_out: Sweeps) -> None:
    every = tuned | held_out
    groups = {"Driver, tuned scenes": tuned, "Driver, held-out scenes": held_out, "Driver": every}
    rows = [
        summary(policy, {frame: sweep.excess(sweep.choice) for frame, sweep in sweeps.items()})
        for policy, sweeps in groups.items()
    ] + [
        summary(
            f"Always {name(size)}",
            {frame: sweep.excess(sweep.fixed[size]) for frame, sweep in every.items()},
        )
        for size in COARSE
    ]
    heading = ["Size", f"Frames within {GOAL - 1:.0%}", "Mean", "Worst", "Worst frame"]
    write_table("sizing-summary", heading, rows)


def side(result: Result) -> float:
    return math.sqrt(math.prod(result.tile))


def plot(cycles: Axes, traffic: Axes, scene: str, sweep: Sweep) -> None:
    """The line joins the squares. Dots are oblong sizes, and the star is the driver's choice."""
    results = sorted(sweep.fixed.values(), key=side)
    squares = [result for result in results if result.tile[0] == result.tile[1]]
    least = min(result.dram_bytes for result in results)

    def draw(chosen: list[Result], style: str, **options: object) -> None:
        sides = list(map(side, chosen))
        options |= {"color": f"C{list(MAIN).index(scene)}"}
        cycles.plot(sides, list(map(sweep.excess, chosen)), style)[0].update(options)
        traffic.plot(sides, [each.dram_bytes / least for each in chosen], style)[0].update(options)

    draw(squares, "-", label=scene, linewidth=1.2)
    draw([result for result in results if result not in squares], ".", markersize=3)
    draw([sweep.choice], "*", markersize=11, markeredgecolor="black", markeredgewidth=0.5, zorder=3)


def write_curves(sweeps: Sweeps) -> None:
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    grid = figure.add_gridspec(2, len(TARGETS))
    sides = [width for width, _ in COARSE]
    ratios = [1, 1.2, 1.5, 2, 3, 4]
    for column, targets in enumerate(TARGETS):
        cycles, traffic = (figure.add_subplot(grid[row, column]) for row in range(2))
        for scene in MAIN:
            plot(cycles, traffic, scene, sweeps[scene, targets])
        cycles.axhspan(1, GOAL, color="0.88")
        cycles.set_title(targets)
        for axes, label in ((cycles, "Cycles / least"), (traffic, "DRAM bytes / least")):
            axes.set(xscale="log", yscale="log", ylabel="" if column else label)
            axes.set_xticks(sides, map(str, sides))
            axes.set_yticks(ratios, map(str, ratios))
            axes.minorticks_off()
            axes.set_ylim(0.95, 4.2)
            axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="upper center")
    figure.supxlabel("Side of the cache tile, or of a square of its area, in pixels", size="medium")
    write_figure("sizing", figure)


def study() -> None:
    tuned, held_out = sweep_all(MAIN), sweep_all(HELD_OUT)
    write_summary(tuned, held_out)
    write_choices("sizing-tuned", tuned)
    write_choices("sizing-held-out", held_out)
    write_curves(tuned)
