"""Markdown tables, as lists of rows of which the first is the header."""

import re

Table = list[list[str]]

LINES = r"(?:^\|.*\n)"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.2g}".rstrip(".")


def tables_in(text: str) -> list[Table]:
    def cells(line: str) -> list[str]:
        return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]

    blocks = (block.splitlines() for block in re.findall(LINES + "+", text, re.MULTILINE))
    return [[cells(line) for line in (lines[0], *lines[2:])] for lines in blocks]


def text_of(table: Table) -> str:
    header, *rows = (f"| {' | '.join(row)} |\n" for row in table)
    return "".join([header, "|---" * len(table[0]) + "|\n", *rows])


def _marked(name: str) -> re.Pattern[str]:
    return re.compile(f"(<!-- table: {name} -->\n\n)({LINES}*)", re.MULTILINE)


def table_named(page: str, name: str) -> Table:
    """The one that follows `<!-- table: NAME -->`."""
    [(_, text)] = _marked(name).findall(page)
    return tables_in(text)[0]


def with_table(page: str, name: str, table: Table) -> str:
    page, count = _marked(name).subn(lambda found: found[1] + text_of(table), page)
    assert count == 1, f"the page has no place for the table {name}"
    return page
