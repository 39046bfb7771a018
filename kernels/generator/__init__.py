"""Writes the algorithm table, the comb tables and the arithmetic kernels at build time."""
