# SPDX-License-Identifier: MIT
"""Sphinx settings. The kernel's own extension reads kernel-doc comments from the sources."""

import os
import sys
from pathlib import Path

LINUX = Path("/usr/local/share/linux")
SOURCE = Path(__file__).resolve().parent.parent

sys.path += [str(LINUX / "Documentation/sphinx"), str(SOURCE / "Documentation/sphinx")]
os.environ["srctree"] = str(SOURCE)

project = "vtile"
author = "The vtile contributors"
html_show_copyright = False
html_theme_options = {"page_width": "1100px"}

extensions = ["kerneldoc", "macro_table"]
kerneldoc_bin = str(LINUX / "scripts/kernel-doc")
kerneldoc_srctree = str(SOURCE)
primary_domain = "c"
highlight_language = "none"
