# SPDX-License-Identifier: MIT
"""Runs `vtile render` under vtile-host, and keeps each result until the binaries change."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CACHE = SOURCE / "build/study"
BINARIES = ("bin/vtile", "bin/vtile-host-server", "bin/vtile-shader-compiler", "lib/*.so")


@dataclass(frozen=True)
class Run:
    """The arguments of `vtile render`, the device's properties and the driver's parameters."""

    arguments: tuple[str, ...]
    properties: tuple[str, ...] = ("threads=1",)
    parameters: tuple[str, ...] = ()

    def options(self, text: str) -> "Run":
        return replace(self, arguments=(*self.arguments, *text.split()))

    def device(self, *properties: str) -> "Run":
        return replace(self, properties=(*self.properties, *properties))

    def fixed(self, width: int, height: int) -> "Run":
        return replace(self, parameters=(f"fixed_width={width}", f"fixed_height={height}"))

    def command(self) -> list[str]:
        settings = [word for setting in self.properties for word in ("-d", setting)]
        settings += [word for setting in self.parameters for word in ("-m", setting)]
        launcher = str(SOURCE / "tools/vtile-host")
        return [launcher, *settings, "--", "vtile", "render", "--json", *self.arguments]


@dataclass(frozen=True)
class Result:
    """One frame's counters by name, and its tiling."""

    counters: dict[str, int]
    tiling: dict[str, int]

    def __getitem__(self, counter: str) -> int:
        return self.counters[counter]

    @property
    def cycles(self) -> int:
        return self["cycles"]

    @property
    def dram_bytes(self) -> int:
        return self["dram_read_bytes"] + self["dram_write_bytes"]

    @property
    def dram_transactions(self) -> int:
        return self["dram_reads"] + self["dram_writes"]

    @property
    def tile(self) -> tuple[int, int]:
        return self.tiling["cache_tile_width"], self.tiling["cache_tile_height"]


@cache
def folder() -> Path:
    """Where the results of the present binaries are."""
    digest = hashlib.sha256()
    for pattern in BINARIES:
        for path in sorted((SOURCE / "build").glob(pattern)):
            digest.update(path.read_bytes())
    path = CACHE / digest.hexdigest()[:16]
    path.mkdir(parents=True, exist_ok=True)
    return path


def render(run: Run, path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        report = Path(scratch, "report.json")
        with report.open("w") as output:
            process = subprocess.run(
                run.command(),
                stdout=output,
                stderr=subprocess.PIPE,
                text=True,
                cwd=scratch,
                env=os.environ | {"VTILE_NO_BUILD": "1"},
            )
        if process.returncode:
            sys.exit(f"study: {shlex.join(run.command())} failed:\n{process.stderr}")
        report.rename(path)


def measure(run: Run) -> Result:
    path = folder() / (hashlib.sha256(repr(run).encode()).hexdigest()[:16] + ".json")
    if not path.exists():
        render(run, path)
    report = json.loads(path.read_text())
    return Result(report["frame_counters"], report["tiling"])


def measure_all(runs: Iterable[Run]) -> list[Result]:
    """One run at a time on each CPU."""
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        return list(pool.map(measure, runs))
