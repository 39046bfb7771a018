"""Writes the papers' kernels that no CPU would pick, with the generator's fields and targets."""
