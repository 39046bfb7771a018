/* Points as 32 bytes: y's real part, its imaginary part, and the sign of x in the top bit. */
#ifndef FOURQ_ENCODING_H
#define FOURQ_ENCODING_H

#include "curve.h"
#include "kummer.h"

/* The real part, then the imaginary one. What is read is an element only if is_canonical(). */
fp2 kummer_fourq_read_element(const uint8_t bytes[FOURQ_BYTES]);
void kummer_fourq_write_element(uint8_t bytes[FOURQ_BYTES], const fp2 *a);

/* A mask: whether both parts are below p. Then neither they nor their successors reach 2^127. */
INLINE uint64_t is_canonical(const fp2 *a)
{
    return ct_mask(1 ^ (uint64_t)((a->re | (a->re + 1) | a->im | (a->im + 1)) >> 127));
}

/* KUMMER_OK, or KUMMER_NOT_CANONICAL if no encoder could have written y or the sign. */
kummer_status kummer_fourq_check_encoding(const uint8_t bytes[FOURQ_BYTES]);

/*
 * Up to LANES points, each checked against the curve's equation. A refused one becomes neutral. The
 * sign of x is left to chance, as it changes neither a point's order nor any multiple's y.
 */
void kummer_fourq_decode_unsigned(const fourq_routines *routines, point *points,
                                  kummer_status *statuses, const uint8_t *bytes, size_t count);
/* One point with its sign, and with both denominators 1. */
kummer_status kummer_fourq_decode(const fourq_routines *routines, point *p,
                                  const uint8_t bytes[FOURQ_BYTES]);

/* Inverts up to MAX_INVERSIONS elements, none of them zero. */
void kummer_fourq_invert(const fourq_routines *routines, fp2 *elements, size_t count);

/* Up to MAX_INVERSIONS points. A shared secret is y alone, without `with_sign`. */
void kummer_fourq_encode(const fourq_routines *routines, uint8_t (*bytes)[FOURQ_BYTES],
                         const point *points, size_t count, bool with_sign);

#endif
