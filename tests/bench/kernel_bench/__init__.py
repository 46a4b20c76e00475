"""The parts of kernels.py."""

import probe  # noqa: F401 (it must be loaded before NumPy and PyTorch)
