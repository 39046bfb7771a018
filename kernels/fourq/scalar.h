/* Scalars as signed digits, in constant time. Any 32 bytes are a scalar. */
#ifndef FOURQ_SCALAR_H
#define FOURQ_SCALAR_H

#include "curve.h"

/* scalar = parts[0] + parts[1] phi + parts[2] psi + parts[3] phi psi mod N, with parts[0] odd. */
void kummer_fourq_decompose(uint64_t parts[4], const uint8_t scalar[FOURQ_BYTES]);

/* [scalar]P is the sum of [2^k] digits[k], over the table of P. */
void kummer_fourq_split_digits(digit digits[SPLIT_DIGITS], const uint8_t scalar[FOURQ_BYTES]);

/* [scalar]G is the sum of [2^pass] digits[pass][block], over the comb's blocks. */
void kummer_fourq_comb_digits(digit digits[COMB_PASSES][COMB_BLOCKS],
                              const uint8_t scalar[FOURQ_BYTES]);

#endif
