# SPDX-License-Identifier: MIT
"""Claims B1 to B6: index functions against addresses, and Hakura and Gupta's trends."""

from matplotlib.figure import Figure

from output import change, mebibytes, write_figure, write_table
from runner import Result, measure_all
from scenes import TEXTURED

INDEXES = ("xor", "add", "concat")
KIBIBYTES = (1, 2, 4, 8, 16, 32, 64, 128)
WORKING_SET = 16
LINE_BYTES = 64

# Every filter in these scenes reads 2x2 texels of 4 bytes, for each of a quad's pixels.
REQUEST_TEXELS = 16
TEXEL_BYTES = 4


def write_indexes() -> None:
    rows = []
    for layout in ("linear", "tiled"):
        for scene, run in TEXTURED.items():
            address, *others = measure_all(
                run.options(f"--layout {layout}").device(f"texel-index={index}")
                for index in ("address", *INDEXES)
            )
            misses = address["texel_misses"]
            rows.append(
                [
                    layout,
                    scene,
                    misses,
                    *(change(other["texel_misses"], misses) for other in others),
                    *(change(other.cycles, address.cycles) for other in others),
                ]
            )
    columns = [f"{what}, ``{index}``" for what in ("Misses", "Cycles") for index in INDEXES]
    write_table("indexes", ["Layout", "Scene", "Misses, ``address``", *columns], rows)


def accesses(result: Result) -> int:
    return result["texel_requests"] * REQUEST_TEXELS


def miss_rate(result: Result) -> float:
    return result["texel_misses"] / accesses(result)


def write_miss_rates(curves: dict[str, list[Result]]) -> None:
    rows = []
    for scene, results in curves.items():
        rates = list(map(miss_rate, results))
        fall = (rates[0] - rates[KIBIBYTES.index(WORKING_SET)]) / (rates[0] - rates[-1])
        rows.append([scene, *(f"{rate:.2%}" for rate in rates), f"{fall:.0%}"])
    sizes = [f"{size} KiB" for size in KIBIBYTES]
    write_table("miss-rates", ["Scene", *sizes, f"Fall by {WORKING_SET} KiB"], rows)


def draw_miss_rates(curves: dict[str, list[Result]]) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.add_subplot()
    for scene, results in curves.items():
        axes.plot(KIBIBYTES, [100 * miss_rate(each) for each in results], ".-", label=scene)
    axes.axvline(WORKING_SET, color="0.5", linestyle=":")
    axes.set(xscale="log", xlabel="Each texel cache, KiB", ylabel="Misses per 100 texel accesses")
    axes.set_xticks(KIBIBYTES, map(str, KIBIBYTES))
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    write_figure("miss-rates", figure)


def write_bandwidth(curves: dict[str, list[Result]]) -> None:
    rows = []
    for scene, results in curves.items():
        result = results[KIBIBYTES.index(WORKING_SET)]
        uncached = accesses(result) * TEXEL_BYTES
        filled, read = result["texel_fill_lines"] * LINE_BYTES, result["dram_texture_bytes"]
        rows.append(
            [
                scene,
                f"{accesses(result) / (4 * result['quads']):.1f}",
                *map(mebibytes, (uncached, filled, read)),
                f"{uncached / filled:.1f}x",
                f"{uncached / read:.1f}x",
            ]
        )
    heading = ["Scene", "Accesses a pixel", "No cache, MiB", "From the L2, MiB", "From DRAM, MiB"]
    write_table("bandwidth", [*heading, "Texel caches save", "With the L2"], rows)


def study() -> None:
    write_indexes()
    curves = {
        scene: measure_all(run.device(f"texel-size={size}K") for size in KIBIBYTES)
        for scene, run in TEXTURED.items()
    }
    write_miss_rates(curves)
    draw_miss_rates(curves)
    write_bandwidth(curves)
