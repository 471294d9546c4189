#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measure each mechanism against its baseline, for Documentation/results.rst."""

import argparse

import allocation
import merging
import sizing
import texels
from output import FOLDER

PARTS = {
    "merging": merging.study,
    "texels": texels.study,
    "allocation": allocation.study,
    "sizing": sizing.study,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=PARTS, help="all of them by default")
    parts = parser.parse_args().parts or PARTS

    FOLDER.mkdir(exist_ok=True)
    for part in parts:
        print(f"study: {part}", flush=True)
        PARTS[part]()
    print(f"study: the tables and figures are in {FOLDER}")


if __name__ == "__main__":
    main()
