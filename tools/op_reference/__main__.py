"""Writes docs/ops.md from the op table and from the measured errors in docs/data."""

import argparse
import sys

from probe import rows

from tools.op_reference import ROOT
from tools.op_reference.figures import read_ours, read_theirs
from tools.op_reference.page import Page

PAGE = ROOT / "docs/ops.md"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.op_reference", description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the page is out of date")
    arguments = parser.parse_args()
    page = Page([row for row in rows() if row.forms], read_ours(), read_theirs())
    if keys := page.unmeasured():
        names = ", ".join(f"{formula}<{dtype}>" for formula, dtype in keys)
        sys.exit(f"docs/data lacks figures for {names}: see the end of {PAGE}")
    if not arguments.check:
        PAGE.write_text(page.text(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != page.text():
        sys.exit(f"{PAGE} is out of date: run {parser.prog}")


if __name__ == "__main__":
    main()
