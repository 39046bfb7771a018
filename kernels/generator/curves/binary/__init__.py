"""The curves over GF(2^251): BKL251 and BEd251."""
