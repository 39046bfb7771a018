#include "algorithm.h"
const kummer_kernel kummer_bkl251_kernels[] = {{.name = NULL}};
const kummer_kernel kummer_bed251_kernels[] = {{.name = NULL}};
