/* FourQ's numbers. generator/curves/fourq/ computes them, and has their formulas. */
#ifndef FOURQ_CONSTANTS_H
#define FOURQ_CONSTANTS_H

#include "curve.h"
#include "modular.h"

/* generator/curves/fourq/lattice.py explains these. */
typedef struct fourq_lattice {
    int64_t basis[4][4], unit[4], offset[4];
    uint64_t slopes[4][4], intercepts[4]; /* fractions, of four words and of one */
} fourq_lattice;

extern const fp2 kummer_fourq_d;
extern const fourq_lattice kummer_fourq_lattice;
extern const modulus kummer_fourq_order;
extern const residue kummer_fourq_over_784; /* R/784 mod N, for mod_mul() */
extern const residue kummer_fourq_comb_offset;
extern const affine_addend kummer_fourq_comb[COMB_BLOCKS][COMB_ENTRIES];

/* On x86-64 alone, for comb_across(). */
extern const uint64_t kummer_fourq_table_across[], kummer_fourq_twice_d[];

#endif
