/* The routines on carry-less multiplication. This file is compiled for AVX2. */
#include "scan.h"

const binary_routines kummer_binary_avx2 = {BINARY_ROUTINES(avx2, avx2, avx2, avx2), .places = 1};
const binary_routines kummer_binary_avx512 = {BINARY_ROUTINES(avx512, avx512, avx512, avx512),
                                              .places = 1};
const binary_routines kummer_binary_vpclmul = {BINARY_ROUTINES(avx2, avx2, vpclmul, vpclmul),
                                               .places = 2, .halve = kummer_binary_halve_vpclmul};

#define FOUR_PLACES(ladder)                                                                        \
    BINARY_ROUTINES(avx512, ifma, ladder, ifma), .places = 4, .halve = kummer_binary_halve_ifma,   \
                                                 .wide_ladder = kummer_binary_ladder_ifmax4

const binary_routines kummer_binary_ifma = {FOUR_PLACES(ifma)};
/* Where 512 bits take two turns, a step across two places is quicker than one across four. */
const binary_routines kummer_binary_zen4 = {FOUR_PLACES(zen4)};
const binary_routines kummer_binary_zen5 = {FOUR_PLACES(zen5)};
