"""Each function of kernels/kernel.h, from bytes to bytes, written once over any curve."""
