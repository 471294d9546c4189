# SPDX-License-Identifier: MIT
"""Shows an X-macro from a header as a table, with a row for each X().

    .. macro-table:: include/uapi/drm/vtile_formats.h VTILE_FORMATS
       :columns: #, Format, Bytes, -, Flags
       :unexpanded: Flags

A column "#" numbers the rows from 0, and each other stands for one argument, which "-" hides.
Macros in an argument are expanded and arithmetic is worked out, except in unexpanded columns.
"""

import ast
import re
import subprocess
from pathlib import Path

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

SOURCE = Path(__file__).resolve().parents[2]
INCLUDES = ["include", "include/uapi", "drivers/gpu/drm/vtile", "qemu-device"]
STRING = r'"(?:\\.|[^"\\])*"'
CHARACTER = r"'(?:\\.|[^'\\])'"


def split_arguments(text: str) -> list[str]:
    arguments, depth = [""], 0
    for token in re.findall(f"{STRING}|{CHARACTER}|.", text):
        depth += (token in "({") - (token in ")}")
        if token == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += token
    return [argument.strip() for argument in arguments]


def expand(header: Path, macro: str) -> list[list[tuple[str, str]]]:
    """Returns each argument of each row, as written and as expanded."""
    program = f'#include "{header}"\n#define ROW(...) @@ #__VA_ARGS__ __VA_ARGS__\n{macro}(ROW)\n'
    command = ["cpp", "-P", "-I/usr/include/libdrm", *(f"-I{SOURCE / i}" for i in INCLUDES)]
    output = subprocess.check_output(command, input=program, text=True)
    rows = []
    for row in output.split("@@")[1:]:
        _, written, expanded = re.split(f"({STRING})", row, maxsplit=1)
        pairs = zip(split_arguments(ast.literal_eval(written)), split_arguments(expanded))
        rows.append(list(pairs))
    return rows


def to_node(argument: str) -> nodes.Node:
    if re.fullmatch(rf"({STRING}\s*)+", argument):
        return nodes.Text(ast.literal_eval(f"({argument})"))
    if re.fullmatch(CHARACTER, argument):
        return nodes.literal(text=ast.literal_eval(argument))
    arithmetic = re.sub(r"(?<=\d)[uUlL]+\b", "", argument)
    if re.fullmatch(r"[-+*/<>|() \d]*\d[ )]*", arithmetic):
        return nodes.Text(str(eval(arithmetic.replace("/", "//"))))
    return nodes.literal(text=argument)


def to_row(cells: list[nodes.Node]) -> nodes.row:
    return nodes.row("", *(nodes.entry("", nodes.paragraph("", "", cell)) for cell in cells))


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in directives.unchanged_required(text).split(",")]


class MacroTable(SphinxDirective):
    required_arguments = 2
    option_spec = {"columns": comma_list, "unexpanded": comma_list}

    def cells(self, number: int, arguments: list[tuple[str, str]]) -> list[nodes.Node]:
        columns = self.options["columns"]
        if columns[0] == "#":
            arguments = [(str(number), str(number)), *arguments]
        if len(arguments) != len(columns):
            raise self.error(f"{len(columns)} columns are named, but a row has {len(arguments)}")
        return [
            to_node(written if column in self.options.get("unexpanded", []) else expanded)
            for column, (written, expanded) in zip(columns, arguments)
            if column != "-"
        ]

    def run(self) -> list[nodes.Node]:
        header, macro = SOURCE / self.arguments[0], self.arguments[1]
        self.env.note_dependency(str(header))
        rows = expand(header, macro)
        if not rows:
            raise self.error(f"{self.arguments[0]} has no rows for {macro}")

        titles = [column for column in self.options["columns"] if column != "-"]
        group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in titles), cols=len(titles))
        group += nodes.thead("", to_row([nodes.Text(title) for title in titles]))
        group += nodes.tbody("", *(to_row(self.cells(*row)) for row in enumerate(rows)))
        return [nodes.table("", group, classes=["colwidths-auto"])]


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("macro-table", MacroTable)
    return {"parallel_read_safe": True}
