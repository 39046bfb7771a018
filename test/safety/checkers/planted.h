#ifndef SAFETY_PLANTED_H
#define SAFETY_PLANTED_H

#include "algorithm.h"

/* An algorithm whose kernels have one fault each, after which they are named. */
extern const kummer_algorithm planted_faults;

#endif
