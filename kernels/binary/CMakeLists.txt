kummer_add_family(binary kernels.c)
