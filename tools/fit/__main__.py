"""Writes the headers in kernels/math/fitted."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from mpmath import mp

from tools.fit import Header, families

FOLDER = Path(__file__).resolve().parents[2] / "kernels/math/fitted"
WORKING_BITS = 256


def render(family: str) -> str:
    with mp.workprec(WORKING_BITS):
        header = Header(family)
        importlib.import_module(f"{families.__name__}.{family}").generate(header)
        return header.text(FOLDER / f"{family}.h")


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules(families.__path__)]
    parser = argparse.ArgumentParser(prog="python -m tools.fit", description=__doc__)
    parser.add_argument("family", nargs="*", help=f"of {', '.join(known)}; all by default")
    parser.add_argument("--check", action="store_true", help="fail if a header is out of date")
    arguments = parser.parse_args()
    if unknown := set(arguments.family) - set(known):
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    for family in arguments.family or known:
        path, text = FOLDER / f"{family}.h", render(family)
        if path.exists() and path.read_text() == text:
            continue
        if arguments.check:
            sys.exit(f"{path} is out of date: run python -m tools.fit {family}")
        path.write_text(text)


if __name__ == "__main__":
    main()
