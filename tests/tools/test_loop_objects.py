"""No code that needs a wide instruction set can run before the CPU is known."""

import subprocess
from pathlib import Path

import pytest

LOOPS = Path(__file__).parents[2] / "build" / "release" / "kernels" / "cpu" / "loops"
OBJECTS = [path for path in LOOPS.glob("CMakeFiles/*/*.o") if "portable" not in path.parent.name]


@pytest.mark.skipif(not OBJECTS, reason="needs the objects of ./dev build")
def test_simd_objects_share_no_code_and_run_none_at_start():
    for path in OBJECTS:
        target = path.parent.stem.removeprefix("lanewise_loops_")
        listing = subprocess.check_output(["nm", "--demangle", "--defined-only", path], text=True)
        for line in listing.splitlines():
            _, kind, name = line.split(maxsplit=2)
            assert not name.startswith("_GLOBAL__sub_I"), path
            # The linker may pick any object's copy of a shared function.
            assert kind not in "TW" or f"::{target}::" in name, (path, name)
