; PCLMULQDQ, on one element at a time.
%define LANES 1
%define TERNARY 0
%include "curve.inc"

FIELD_FUNCTIONS kummer_gf251_multiply_avx2, kummer_gf251_square_avx2
LADDER kummer_binary_ladder_avx2
SUM kummer_binary_sum_avx2
