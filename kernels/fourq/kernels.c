#include "algorithm.h"
const kummer_kernel kummer_fourq_kernels[] = {{.name = NULL}};
const kummer_kernel kummer_schnorrq_kernels[] = {{.name = NULL}};
