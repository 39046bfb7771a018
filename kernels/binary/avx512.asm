; PCLMULQDQ, with three-way additions.
%define LANES 1
%define TERNARY 1
%include "curve.inc"

FIELD_FUNCTIONS kummer_gf251_multiply_avx512, kummer_gf251_square_avx512
LADDER kummer_binary_ladder_avx512
SUM kummer_binary_sum_avx512
