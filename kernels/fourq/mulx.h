/* What generator/fourq/mulx.py writes. Bounds and aliasing are those of field.h. */
#ifndef FOURQ_MULX_H
#define FOURQ_MULX_H

#include "curve.h"

void kummer_fourq_mulx_add(fp2 *r, const fp2 *a, const fp2 *b);
void kummer_fourq_mulx_sub(fp2 *r, const fp2 *a, const fp2 *b);
void kummer_fourq_mulx_mul(fp2 *r, const fp2 *a, const fp2 *b);
void kummer_fourq_mulx_square(fp2 *r, const fp2 *a);
void kummer_fourq_mulx_base_mul(fp *r, const fp *a, const fp *b);
/* times > 0 */
void kummer_fourq_mulx_base_square_times(fp *r, const fp *a, size_t times);
void kummer_fourq_mulx_walk(point *r, const step *steps, size_t count);
void kummer_fourq_mulx_walk_affine(point *r, const step *steps, size_t count);

#endif
