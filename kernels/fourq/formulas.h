/*
 * The routines that generator/curves/fourq/routines.py writes, and what is put together from them in the
 * same way for every kernel. Each generated routine opens with its own meaning and layout.
 */
#ifndef FOURQ_FORMULAS_H
#define FOURQ_FORMULAS_H

#include <stddef.h>

/* Points are four elements in the kernel's own layout. Counts are at least 1. */
typedef void fourq_map(void *r, const void *point); /* r overlaps no input */
typedef void fourq_binary(void *r, const void *a, const void *b);
typedef void fourq_power_step(void *r, const void *a, const void *b, size_t count);
typedef void fourq_double(void *r, size_t count);
typedef void fourq_stream(void *r, const void *addends, size_t count);
typedef void fourq_walk(void *r, const void *masks, const void *table, size_t count);

/* The formulas of generator/formulas/edwards.py and endomorphisms.py, in one layout. */
typedef struct fourq_formulas {
    size_t point_bytes;
    /* Only an addend depends on the curve: the others add and double on either. */
    fourq_map *extend, *prepare, *prepare_isogenous, *tau, *psi, *phi, *tau_dual;
    fourq_binary *add;
    fourq_power_step *power_step;
    fourq_double *double_times;
    fourq_map *add_up_images; /* optional: the second half of kummer_fourq_make_table() */
} fourq_formulas;

/* The structure, up to `power_step`. */
#define FOURQ_FORMULAS(kernel, point_type)                                                         \
    sizeof(point_type), kummer_fourq_extend_##kernel, kummer_fourq_prepare_##kernel,               \
        kummer_fourq_prepare_isogenous_##kernel, kummer_fourq_tau_##kernel,                        \
        kummer_fourq_psi_##kernel, kummer_fourq_phi_##kernel, kummer_fourq_tau_dual_##kernel,      \
        kummer_fourq_add_##kernel, kummer_fourq_power_step_##kernel

#define DECLARE_FORMULAS(kernel)                                                                   \
    fourq_map kummer_fourq_extend_##kernel, kummer_fourq_prepare_##kernel,                         \
        kummer_fourq_prepare_isogenous_##kernel, kummer_fourq_tau_##kernel,                        \
        kummer_fourq_psi_##kernel, kummer_fourq_phi_##kernel, kummer_fourq_tau_dual_##kernel;      \
    fourq_binary kummer_fourq_add_##kernel;                                                        \
    fourq_power_step kummer_fourq_power_step_##kernel;                                             \
    fourq_double kummer_fourq_double_##kernel

/* A kernel whose elements are the words of field.h. */
#define DECLARE_ON_WORDS(kernel)                                                                   \
    DECLARE_FORMULAS(kernel);                                                                      \
    fourq_binary kummer_fourq_mul_##kernel, kummer_fourq_select_##kernel,                          \
        kummer_fourq_select_affine_##kernel;                                                       \
    fourq_stream kummer_fourq_steps_##kernel, kummer_fourq_sum_##kernel, kummer_fourq_pairs_##kernel

DECLARE_ON_WORDS(portable);
DECLARE_ON_WORDS(mulx);
DECLARE_ON_WORDS(a64);

fourq_map kummer_fourq_table_ifmax4;
fourq_double kummer_fourq_double_ifma;
fourq_stream kummer_fourq_sum_ifma, kummer_fourq_pairs_ifma;
fourq_walk kummer_fourq_walk_ifma, kummer_fourq_two_walks_ifma;

DECLARE_FORMULAS(ifmax8);
fourq_walk kummer_fourq_walk_ifmax8, kummer_fourq_comb_ifmax8;

/*
 * p = tau([14]p), on the isogenous curve. All that can be left of p's part of small order is
 * (0, -1). That only negates both coordinates, of p and of its sums, and tau_dual ignores it.
 */
void kummer_fourq_clear_cofactor(const fourq_formulas *formulas, void *p);
/* For such a point Q, eight addends: Q + u1 phi(Q) + u2 psi(Q) + u3 psi(phi(Q)) for bits u. */
void kummer_fourq_make_table(const fourq_formulas *formulas, void *table, const void *q);

#endif
