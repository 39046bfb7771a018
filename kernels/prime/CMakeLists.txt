kummer_add_family(prime kernels.c)
