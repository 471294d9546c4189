# SPDX-License-Identifier: MIT
"""Claims C1 to C10: the adaptive allocator's modes, its baselines and its thresholds."""

from output import change, write_table
from runner import Result, measure, measure_all
from scenes import MAIN

BASELINES = ("spatial", "balance", "round-robin")
LIMITS = ("queue-length", "allocation-threshold", "loading-threshold")
LONGER_QUEUES = ((5, 3, 1), (6, 4, 2), (8, 6, 2))


def write_modes() -> None:
    counters = ("tiles_spatial", "tiles_balanced", "switches_to_balance", "switches_to_spatial")
    rows = [[scene, *(measure(run)[name] for name in counters)] for scene, run in MAIN.items()]
    write_table("modes", ["Scene", *(f"``{name}``" for name in counters)], rows)


def idle_share(result: Result) -> str:
    total = result["busy_cycles"] + result["stall_cycles"] + result["idle_cycles"]
    return f"{result['idle_cycles'] / total:.1%}"


def write_baselines() -> None:
    rows = []
    for scene, run in MAIN.items():
        adaptive = measure(run)
        baselines = measure_all(run.device(f"allocator={name}") for name in BASELINES)
        rows += [
            [
                scene,
                f"``{name}``",
                change(adaptive.cycles, baseline.cycles),
                (
                    change(adaptive["texel_misses"], baseline["texel_misses"])
                    if baseline["texel_misses"]
                    else "none"
                ),
                change(adaptive.dram_bytes, baseline.dram_bytes),
                f"{idle_share(adaptive)} against {idle_share(baseline)}",
            ]
            for name, baseline in zip(BASELINES, baselines)
        ]
    heading = ["Scene", "Against", "Cycles", "Texel misses", "DRAM bytes", "SMs idle"]
    write_table("allocators", heading, rows)


def write_thresholds() -> None:
    defaults = measure_all(MAIN.values())
    rows = []
    for limits in LONGER_QUEUES:
        settings = [f"{name}={value}" for name, value in zip(LIMITS, limits)]
        results = measure_all(run.device(*settings) for run in MAIN.values())
        rows.append([*limits, *(change(a.cycles, b.cycles) for a, b in zip(results, defaults))])
    write_table("thresholds", ["Length", "Allocation", "Loading", *MAIN], rows)


def study() -> None:
    write_modes()
    write_baselines()
    write_thresholds()
