kummer_add_family(fourq kernels.c)
