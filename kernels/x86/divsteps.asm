; void kummer_divsteps<n>_avx2(four_limbs *x, const uint64_t *negated_inverse, size_t runs)
;
; all_runs() of divide.c, which has the method. A run keeps the integer units busy, so the last
; run's matrix is applied meanwhile in the vector units. For their multiplier, each limb is cut into
; halves of 30 bits, n in all. One vector holds the same half of f, g, d and e.
%include "abi.inc"

%define RUN_STEPS 20
%define U_SHIFT 20
%define V_SHIFT 42
%define HALF_BITS 30

%define x rdi
%define runs r10
%define zeta r8
%define half_f rax          ; f's word, halved and rounded down: f is always odd
%define g rdx
%define zero r11

%define own ymm0            ; the matrix: (u, r, u, r)
%define other ymm1          ;         and (v, q, v, q)
%define k ymm2
%define carry ymm3
%define sum ymm4
%define term ymm5
%define half_mask ymm6
%define offset ymm7
%define inverse ymm8

%define HALF(i) [rsp + 64 * (i)]
%define HALF_OF_M(i) [rsp + 64 * (i) + 32]

; Halving g first puts its parity in the carry. If g was odd, (g + f) / 2 is half_g + half_f + 1,
; and (g - f) / 2 is half_g + ~half_f + 1. So one addition with carry ends each kind of step.
;
; What zeta and f become if g is odd is worked out before that is known. So no chain of
; dependencies in a step is longer than three instructions.
%macro DIVSTEP 0
    %define odd_zeta r9
    %define odd_half_f rbx
    %define addend rcx
    mov odd_half_f, g
    sar odd_half_f, 1
    mov odd_zeta, -2
    sub odd_zeta, zeta
    mov addend, zeta
    dec zeta
    sar addend, 63          ; a mask: delta > 0, so that an odd g means a swap
    cmovz odd_zeta, zeta
    cmovz odd_half_f, half_f
    xor addend, half_f
    sar g, 1
    cmovnc addend, zero
    cmovc zeta, odd_zeta
    cmovc half_f, odd_half_f
    adc g, addend
%endmacro

; Half %1 of transform(). The matrix is scaled as for 30 steps, so that dividing drops the lowest
; half. k m is what makes that zero: k is 0 for f and g, and below 2^30 for d and e.
;
; A sum is below 2^62 in size. AVX2 cannot shift a negative one, so each has 2^63 added, of which
; 2^33 comes with the carry. The top half keeps that 2^33, as the multiplier reads only 32 bits.
%macro TRANSFORM 1
    vpshufd term, HALF(%1), 0x4E        ; (g, f, e, d)
    vpmuldq term, term, other
    vpmuldq sum, own, HALF(%1)
    vpaddq sum, sum, term
    %if %1 == 0
        vpmuldq k, sum, inverse
        vpand k, k, half_mask
        vmovdqu carry, [carry_offset]
    %endif
    vpmuldq term, k, HALF_OF_M(%1)
    vpaddq sum, sum, offset
    vpaddq sum, sum, term
    vpaddq sum, sum, carry
    vpsrlq carry, sum, HALF_BITS
    %if %1 > 0
        vpand sum, sum, half_mask
        vmovdqu HALF(%1 - 1), sum
    %endif
    %if %1 == halves - 1
        vmovdqu HALF(%1), carry
    %endif
%endmacro

; unpack() for one word, %1, which was halved %3 times. %1 gets u or q, and %2 gets v or r.
%macro UNPACK 3
    mov %2, 1 << (V_SHIFT - %3 - 1)
    add %2, %1
    sar %2, V_SHIFT - %3
    add %1, 1 << (U_SHIFT - %3 - 1)
    shl %1, 64 - (V_SHIFT - %3)
    sar %1, 64 - (V_SHIFT - U_SHIFT)
%endmacro

; The low 40 bits of lane %2, at the top of %1: a run uses up 20, and the next needs 20 more.
%macro LOW_BITS 2
    mov %1, [rsp + 64 + 8 * %2]
    shl %1, HALF_BITS
    add %1, [rsp + 8 * %2]
    shl %1, 64 - 2 * RUN_STEPS
%endmacro

; pack(), from the 20 bits at the top of half_f and of g.
%macro PACK 0
    sar half_f, 64 - RUN_STEPS + 1
    sar g, 64 - RUN_STEPS
    add half_f, [first_rows]
    add g, [first_rows + 8]
%endmacro

; %1 = (%2, %3, %2, %3), scaled
%macro SPREAD 3
    vmovq xmm4, %2
    vmovq xmm5, %3
    vpunpcklqdq xmm4, xmm4, xmm5
    vinserti128 %1, ymm4, xmm4, 1
    vpsllq %1, %1, HALF_BITS - RUN_STEPS
%endmacro

%macro DIVSTEPS 1
%assign halves %1
FUNCTION kummer_divsteps%{1}_avx2, 64 * halves + 4, rbx
    FIX_MULTIPLIER_TIMING [rsp + 64 * halves]
    mov runs, rdx
    vpbroadcastq inverse, [rsi]
    vmovdqu half_mask, [low_half]
    vmovdqu offset, [sum_offset]
    vmovdqu own, [identity]
    vpxor other, other, other
    %assign i 0
    %rep halves
        vmovdqu sum, [x + 32 * (i / 2)]
        %if i % 2
            vpsrlq sum, sum, HALF_BITS
        %elif i < halves - 1
            vpand sum, sum, half_mask
        %endif
        vmovdqu HALF(i), sum
        vpbroadcastq sum, xmm4          ; f starts as m
        vmovdqu HALF_OF_M(i), sum
        %assign i i + 1
    %endrep
    mov half_f, [x]
    mov g, [x + 8]
    shl half_f, 64 - RUN_STEPS
    shl g, 64 - RUN_STEPS
    mov zeta, -1
    xor zero, zero

    align 32
.run:
    PACK
    %assign step 0
    %assign i 0
    %rep RUN_STEPS
        DIVSTEP
        %if i * RUN_STEPS <= step * halves && i < halves
            TRANSFORM i
            %assign i i + 1
        %endif
        %assign step step + 1
    %endrep

    ; The next run starts from words of its own, so that it need not wait for the vectors.
    %define v rcx
    %define r rsi
    %define old_f r9
    %define old_g rbx
    LOW_BITS old_f, 0
    LOW_BITS old_g, 1
    UNPACK half_f, v, 1
    UNPACK g, r, 0
    SPREAD own, half_f, r
    SPREAD other, v, g
    imul r, old_g
    imul g, old_f
    imul v, old_g
    imul half_f, old_f
    add g, r
    add half_f, v
    dec runs
    jnz .run

    %assign i 0
    %rep halves
        TRANSFORM i
        %assign i i + 1
    %endrep
    vpsubq carry, carry, [carry_offset]
    vmovdqu HALF(halves - 1), carry
    %assign i 0
    %rep (halves + 1) / 2
        vmovdqu sum, HALF(2 * i)
        %if 2 * i + 1 < halves
            vmovdqu term, HALF(2 * i + 1)
            vpsllq term, term, HALF_BITS
            vpaddq sum, sum, term
        %endif
        vmovdqu [x + 32 * i], sum
        %assign i i + 1
    %endrep
    RESTORE_MXCSR [rsp + 64 * halves]
    vpxor sum, sum, sum
    %assign i 0
    %rep 2 * halves
        vmovdqu [rsp + 32 * i], sum
        %assign i i + 1
    %endrep
    vzeroupper
END_FUNCTION
%endmacro

section .rodata align=64
low_half: times 4 dq (1 << HALF_BITS) - 1
identity: times 4 dq 1 << HALF_BITS
carry_offset: times 4 dq 1 << (63 - HALF_BITS)
sum_offset: times 4 dq (1 << 63) - (1 << (63 - HALF_BITS))
first_rows: dq 1 << (U_SHIFT + RUN_STEPS - 1), 1 << (V_SHIFT + RUN_STEPS)

DIVSTEPS 9
DIVSTEPS 10
DIVSTEPS 16
DIVSTEPS 18
