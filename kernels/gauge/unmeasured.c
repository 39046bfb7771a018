/* Stands in for gauge.c's output where that cannot run, and in the gauge itself. */
#include "depths.h"

const measured_depths kummer_measured_depths[] = {{.count = 0}};

#ifdef __OPTIMIZE__
const size_t kummer_unmeasured_margin = 2048;
#else /* each value of a portable routine has a slot of its own */
const size_t kummer_unmeasured_margin = 131072;
#endif
