"""Writes the benchmarks' results into the performance page, and draws its plot."""
