"""NVIDIA's Triton Inference Server, its Python client and perf_analyzer, as peers.

`./dev` installs client.txt and programs.txt into folders of their own, since their pins clash.
Importing this package puts the client on the path.
"""

import os
import sys
from pathlib import Path

INSTALLED = Path(os.environ.get("LANEWISE_TRITON_DIR", Path(__file__).parents[4] / "build/triton"))
PROGRAMS = INSTALLED.resolve() / "programs"

sys.path.append(str(INSTALLED / "client"))
