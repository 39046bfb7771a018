/* The routines for any 64-bit CPU. */
#include "scan.h"

const binary_routines kummer_binary_portable = {
    BINARY_ROUTINES(portable, portable, portable, portable), .places = 1};
