#!/usr/bin/env python3
"""Fits a negative binomial to counts by maximum likelihood, with SciPy's optimiser.

The counts cross the wire once, as int64. Each step of the search sends two numbers and gets one.
"""

import argparse

import lanewise
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

# With mean mu and variance mu + mu**2 / r. Functions of int64 counts are computed in float64.
NEGATIVE_LOG_LIKELIHOOD = """
ways = lgamma(k + r) - lgamma(r) - lgamma(k + 1)
-mean(ways - r * log1p(mu / r) - k * log1p(r / mu))
"""


def fit(client: lanewise.Client, counts: NDArray[np.int64]) -> tuple[float, float]:
    """The most likely mu and r."""
    with client.stream() as stream:
        k = stream.put(counts)

        def cost(logs: NDArray[np.float64]) -> float:
            mu, r = np.exp(logs)
            return float(stream.evaluate(NEGATIVE_LOG_LIKELIHOOD, k=k, mu=mu, r=r))

        found = minimize(cost, x0=[1.0, 1.0], method="Nelder-Mead", options={"xatol": 1e-5})
    if not found.success:
        raise RuntimeError(found.message)
    mu, r = np.exp(found.x)
    return mu, r


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="127.0.0.1:50051")
    parser.add_argument("--counts", type=int, default=500_000, help="how many counts to draw")
    parser.add_argument("--mu", type=float, default=40.0)
    parser.add_argument("--r", type=float, default=2.5)
    args = parser.parse_args()
    generator = np.random.default_rng(0)
    counts = generator.negative_binomial(args.r, args.r / (args.r + args.mu), args.counts)
    with lanewise.Client(args.target) as client:
        mu, r = fit(client, counts)
    print(f"drawn with mu = {args.mu:.4f}, r = {args.r:.4f}")
    print(f"fitted     mu = {mu:.4f}, r = {r:.4f}")


if __name__ == "__main__":
    main()
