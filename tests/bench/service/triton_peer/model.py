"""digamma in PyTorch, for Triton's Python back end: one call for each dynamic batch."""

import json
import warnings
from typing import Any

import numpy as np
import torch
import triton_python_backend_utils as backend


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        parameters = json.loads(arguments["model_config"])["parameters"]
        torch.set_num_threads(int(parameters["threads"]["string_value"]))
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")

    def execute(self, requests: list[Any]) -> list[Any]:
        """Each request is one row."""
        rows = [request.inputs()[0].as_numpy() for request in requests]
        batch = rows[0] if len(rows) == 1 else np.concatenate(rows)
        results = torch.digamma(torch.from_numpy(batch)).numpy()
        return [
            backend.InferenceResponse([backend.Tensor("OUTPUT0", row)]) for row in results[:, None]
        ]
