#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Time vtile and llvmpipe in turn on the same frames. See Documentation/performance.rst."""

import argparse
import contextlib
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3]
WORKER = SOURCE / "build/release/tools/testing/bench/bench-worker"

# Each is a launcher, its device properties and the worker's argument. llvmpipe's workers have a
# vtile too, which draws the scenes' generated textures before any clock starts.
PEERS = {"gl": ("vtile-host", "model=off", "gl"), "es": ("vtile-host", "model=off", "es")}
SUBJECTS = {
    "host-off": ("vtile-host", "model=off", "vtile"),
    "host-on": ("vtile-host", "model=on", "vtile"),
    "vm-off": ("vtile-vm", "model=off", "vtile"),
    "vm-on": ("vtile-vm", "model=on", "vtile"),
}
MULTISAMPLED = ("pavilion", "engine")
MSAA_SUFFIX = "-msaa"

# A run has as many frames as llvmpipe draws in this time, within these bounds.
RUN_SECONDS = 0.3
MIN_FRAMES = 2
MAX_FRAMES = 60


class Worker:
    """A renderer in a process of its own, which sleeps between requests."""

    def __init__(self, name: str, folder: str) -> None:
        launcher, properties, renderer = (PEERS | SUBJECTS)[name]
        self.name = name
        self.process = subprocess.Popen(
            [SOURCE / "tools" / launcher, "-d", properties, "--", WORKER, renderer],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=folder,
        )

    def ask(self, *words: object) -> str:
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(*words, file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline()
        if not answer:
            sys.exit(f"bench: {self.name} ended with status {self.process.wait()}")
        return answer.strip()

    def draw(self, frames: int) -> None:
        """Runs of any length end on the same frame, so every machine checks the same picture."""
        self.ask("draw", MAX_FRAMES - frames, MAX_FRAMES - 1)

    def seconds_per_frame(self, frames: int) -> float:
        start = time.perf_counter()
        self.draw(frames)
        return (time.perf_counter() - start) / frames


@dataclass
class Timing:
    runs_ms: list[float]
    median_ms: float
    spread: float
    speedup: float
    picture: str


@dataclass
class Result:
    frames: int
    peer: str
    timings: dict[str, Timing]


def choose_frames(workers: list[Worker]) -> int:
    peers = [worker for worker in workers if worker.name in PEERS]
    for peer in peers:
        peer.draw(1)
    fastest = min(peer.seconds_per_frame(1) for peer in peers)
    return max(MIN_FRAMES, min(MAX_FRAMES, math.ceil(RUN_SECONDS / fastest)))


def time_in_turn(workers: list[Worker], frames: int, runs: int) -> dict[str, list[float]]:
    """Milliseconds per frame in each run. Each round starts with another renderer."""
    for worker in workers:
        worker.draw(frames)
    times: dict[str, list[float]] = {worker.name: [] for worker in workers}
    for run in range(runs):
        first = run % len(workers)
        for worker in workers[first:] + workers[:first]:
            times[worker.name].append(1000 * worker.seconds_per_frame(frames))
    return times


def measure(workers: list[Worker], case: str, options: argparse.Namespace) -> Result:
    scene = case.removesuffix(MSAA_SUFFIX)
    for worker in workers:
        worker.ask("open", scene, *options.size, 1 if scene == case else 4)
    frames = choose_frames(workers)
    times = time_in_turn(workers, frames, options.runs)
    medians = {name: statistics.median(runs) for name, runs in times.items()}
    peer = min(PEERS, key=medians.__getitem__)

    timings = {}
    for worker in workers:
        runs, median = times[worker.name], medians[worker.name]
        worker.ask("save", worker.name)
        picture = workers[0].ask("compare", worker.name)
        spread = (max(runs) - min(runs)) / median
        timings[worker.name] = Timing(runs, median, spread, medians[peer] / median, picture)
    for worker in workers:
        worker.ask("close")
    return Result(frames, peer, timings)


def print_row(first: str, cells: dict[str, str]) -> None:
    columns = (f"{cell:>{14 if name in PEERS else 21}}" for name, cell in cells.items())
    print(f"{first:<15}{''.join(columns)}", flush=True)


def format_timing(name: str, timing: Timing) -> str:
    cell = f"{timing.median_ms:.1f} ({timing.spread:.0%})"
    return cell if name in PEERS else f"{cell} {timing.speedup:.2f}x"


def select_cases(scenes: list[str], wanted: list[str]) -> list[str]:
    known = scenes + [scene + MSAA_SUFFIX for scene in scenes]
    for case in wanted:
        if case not in known:
            sys.exit(f"bench: there is no scene '{case}'; choose from {', '.join(known)}")
    return wanted or scenes + [scene + MSAA_SUFFIX for scene in MULTISAMPLED]


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else 'unknown CPU'}, {len(os.sched_getaffinity(0))} CPUs"


def run(workers: list[Worker], options: argparse.Namespace) -> dict[str, Result]:
    cases = select_cases(workers[0].ask("scenes").split(), options.scenes)
    renderers = {worker.name: worker.ask("describe") for worker in workers}
    machine, load = describe_machine(), os.getloadavg()[0]

    print(f"{machine}, load {load:.1f}; {renderers['gl']}")
    print(
        f"{options.size[0]}x{options.size[1]}: median ms per frame of {options.runs} runs", end=""
    )
    print(" (their range), and speed against the faster of gl and es\n")
    print_row("scene", {name: name for name in renderers})
    results = {}
    for case in cases:
        results[case] = measure(workers, case, options)
        timings = results[case].timings
        print_row(case, {name: format_timing(name, timings[name]) for name in timings})

    means = {
        name: statistics.geometric_mean(result.timings[name].speedup for result in results.values())
        for name in renderers
    }
    print_row("geometric mean", {name: f"{mean:.2f}x" for name, mean in means.items()})
    report = {
        "machine": machine,
        "load": load,
        "size": options.size,
        "renderers": renderers,
        "scenes": {case: asdict(result) for case, result in results.items()},
        "geometric_means": means,
    }
    options.json.write_text(json.dumps(report, indent=2) + "\n")
    print(f"\nEvery run is in {options.json}")
    return results


def parse_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([1-9]\d{0,3})x([1-9]\d{0,3})", text)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not WxH, each from 1 to 9999")
    return int(match[1]), int(match[2])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help="NAME or NAME-msaa")
    parser.add_argument("--only", action="append", choices=SUBJECTS, help="may be repeated")
    parser.add_argument("--runs", type=int, default=5, help="of each renderer (default: 5)")
    parser.add_argument("--size", type=parse_size, default="1920x1080", metavar="WxH")
    parser.add_argument("--json", type=Path, default=SOURCE / "build/bench.json", metavar="FILE")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent}")
    return options


def main() -> None:
    options = parse_options()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=SOURCE / "build"))
        workers = []
        for name in dict.fromkeys([*PEERS, *(options.only or SUBJECTS)]):
            workers.append(Worker(name, folder))
            stack.enter_context(workers[-1].process)
        results = run(workers, options)

    wrong = [
        f"bench: {name}'s picture of {case} is {timing.picture}"
        for case, result in results.items()
        for name, timing in result.timings.items()
        if not timing.picture.startswith("same")
    ]
    sys.exit("\n".join(wrong) or None)


if __name__ == "__main__":
    main()
