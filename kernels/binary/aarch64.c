/* The routines on PMULL. */
#include "scan.h"

const binary_routines kummer_binary_pmull = {BINARY_ROUTINES(pmull, pmull, pmull, pmull),
                                             .places = 1};
