; GF(2^251) on carry-less multiplication, one element in each 128-bit lane.
; The including file defines LANES as 1 or 4, and TERNARY as 1 if vpternlog is allowed.
;
; An element E is the two operands E.lo and E.hi, registers or stack slots, and may have any 256
; bits. The macros own registers 0 to 15, among them the elements A and B. They leave each result in
; A as well as in its destination, and a second operand must not be A.

%include "abi.inc"
%include "binary_constants.inc"

%if LANES == 1
    %define V(n) xmm %+ n
    %define MOVE vmovdqu
    %define XOR vpxor
%else
    %define V(n) zmm %+ n
    %define MOVE vmovdqu64
    %define XOR vpxorq
%endif
%assign VECTOR 16 * LANES
%assign ELEMENT 2 * VECTOR

%define A.lo V(0)
%define A.hi V(1)
%define B.lo V(2)
%define B.hi V(3)
%define t0 V(4)
%define t1 V(5)
%define t2 V(6)
; A product is the sum of c_i t^(64i). While it is built, m0 and m2 hold two more terms.
%define c0 V(7)
%define c1 V(8)
%define c2 V(9)
%define c3 V(10)
%define c4 V(11)
%define c5 V(12)
%define c6 V(13)
%define m0 V(14)
%define m2 V(15)

%define LOW_LOW 0x00
%define HIGH_LOW 0x01
%define LOW_HIGH 0x10
%define HIGH_HIGH 0x11
%define SWAP_WORDS 0b01_00_11_10
%define XOR_OF_THREE 0x96
%define FIRST_PICKS 0xCA            ; vpternlog: first ? second : third
%define EVEN_LANES 0b10_00_10_00
%define ODD_LANES 0b11_01_11_01

section .rodata align=64
fold_constant: times LANES dq GF251_FOLD, 0
one: times LANES dq 1, 0

; SLOTS name...: elements on the stack, in FRAME bytes.
%macro SLOTS 1-*
    %assign FRAME 0
    %rep %0
        %xdefine %1.lo [rsp + FRAME]
        %xdefine %1.hi [rsp + FRAME + VECTOR]
        %assign FRAME FRAME + ELEMENT
        %rotate 1
    %endrep
%endmacro

; COPY to, from: one of the two must be in registers.
%macro COPY 2
    %ifnidn %1, %2
        MOVE %1.lo, %2.lo
        MOVE %1.hi, %2.hi
    %endif
%endmacro

; LOAD to, address, and STORE address of A: LANES elements that lie back to back.
%macro LOAD 2
    %if LANES == 1
        MOVE A.lo, [%2]
        MOVE A.hi, [%2 + VECTOR]
    %else
        MOVE t0, [%2]
        vshufi64x2 A.lo, t0, [%2 + VECTOR], EVEN_LANES
        vshufi64x2 A.hi, t0, [%2 + VECTOR], ODD_LANES
    %endif
    COPY %1, A
%endmacro

%macro STORE 1-2 LANES              ; or only the first few
    %assign lane 0
    %rep %2
        %if lane == 0
            vmovdqu [%1], xmm0
            vmovdqu [%1 + 16], xmm1
        %else
            vextracti64x2 [%1 + 32 * lane], A.lo, lane
            vextracti64x2 [%1 + 32 * lane + 16], A.hi, lane
        %endif
        %assign lane lane + 1
    %endrep
%endmacro

; SET to, low half
%macro SET 2
    MOVE A.lo, %2
    XOR A.hi, A.hi, A.hi
    COPY %1, A
%endmacro

; Puts a 64-bit register into each word of t0.
%macro BROADCAST 1
    vmovq xmm4, %1
    vpbroadcastq t0, xmm4
%endmacro

%macro XOR3 3                       ; first ^= second ^ third
    %if TERNARY
        vpternlogq %1, %2, %3, XOR_OF_THREE
    %else
        XOR %1, %1, %2
        XOR %1, %1, %3
    %endif
%endmacro

; PLUS to, a, b
%macro PLUS 3
    COPY A, %2
    XOR A.lo, A.lo, %3.lo
    XOR A.hi, A.hi, %3.hi
    COPY %1, A
%endmacro

; CHOOSE to, mask register, if set, if clear
%macro CHOOSE 4
    %if TERNARY
        COPY B, %3
        MOVE A.lo, %2
        MOVE A.hi, %2
        vpternlogq A.lo, B.lo, %4.lo, FIRST_PICKS
        vpternlogq A.hi, B.hi, %4.hi, FIRST_PICKS
        COPY %1, A
    %else
        PLUS A, %3, %4
        vpand A.lo, A.lo, %2
        vpand A.hi, A.hi, %2
        PLUS %1, A, %4
    %endif
%endmacro

; TERM adding, to, a, b, words: a product of two words, which is added if `adding` is 1.
%macro TERM 5
    %if %1
        vpclmulqdq t2, %3, %4, %5
        XOR %2, %2, t2
    %else
        vpclmulqdq %2, %3, %4, %5
    %endif
%endmacro

%macro WORD_SUMS 3                  ; first = (the sum of second's words, the sum of third's)
    vpunpcklqdq %1, %2, %3
    vpunpckhqdq t2, %2, %3
    XOR %1, %1, t2
%endmacro

; The nine products of Karatsuba's method, twice over. Those that are folded first come first.
%macro TERMS 3                      ; adding, a, b
    COPY A, %2
    COPY B, %3
    TERM %1, c6, A.hi, B.hi, HIGH_HIGH
    TERM %1, c4, A.hi, B.hi, LOW_LOW
    WORD_SUMS t1, A.hi, B.hi
    WORD_SUMS t0, A.lo, B.lo
    XOR A.hi, A.hi, A.lo
    XOR B.hi, B.hi, B.lo
    TERM %1, c2, A.lo, B.lo, HIGH_HIGH
    TERM %1, c5, t1, t1, HIGH_LOW
    TERM %1, m2, A.hi, B.hi, HIGH_HIGH
    XOR t1, t1, t0
    TERM %1, c0, A.lo, B.lo, LOW_LOW
    TERM %1, c1, t0, t0, HIGH_LOW
    TERM %1, m0, A.hi, B.hi, LOW_LOW
    TERM %1, c3, t1, t1, HIGH_LOW
%endmacro

; From the nine products to the element %1. Each word above t^256 is folded down by one more
; product, the top one first, as it spills into the lowest of the others.
%macro REDUCE 1
    MOVE t0, [fold_constant]
    vpclmulqdq t1, c6, t0, HIGH_LOW
    XOR3 c5, c4, c6
    XOR3 c1, c0, c2
    XOR c2, c2, c4
    XOR3 t1, c5, m2
    XOR3 m2, c2, c6
    vpshufd c5, c5, SWAP_WORDS
    XOR c6, c6, c5
    XOR c5, c5, m2
    vpclmulqdq c6, c6, t0, LOW_LOW
    vpclmulqdq c5, c5, t0, HIGH_LOW
    XOR3 t1, c1, m0
    XOR c3, c3, t1
    vpsrldq c4, c3, 8
    XOR c4, c4, m2
    vpclmulqdq c4, c4, t0, LOW_LOW
    XOR3 c2, c0, m0
    XOR c1, c1, c5
    JOIN %1, c4, c6
%endmacro

; JOIN to, low, high: adds up c0 to c3 and the two halves given, without c3's top word.
%macro JOIN 2-3
    vpslldq A.lo, c1, 8
    vpalignr A.hi, c3, c1, 8
    XOR3 A.lo, c0, %2
    %if %0 == 3
        XOR3 A.hi, c2, %3
    %else
        XOR A.hi, A.hi, c2
    %endif
    COPY %1, A
%endmacro

; MULTIPLY to, a, b[, c, d]: ab, or ab + cd with one reduction.
%macro MULTIPLY 3-5
    TERMS 0, %2, %3
    %if %0 == 5
        TERMS 1, %4, %5
    %endif
    REDUCE %1
%endmacro

; SQUARE to, a
%macro SQUARE 2
    COPY A, %2
    MOVE t0, [fold_constant]
    vpclmulqdq c6, A.hi, A.hi, HIGH_HIGH
    vpclmulqdq c4, A.hi, A.hi, LOW_LOW
    vpclmulqdq c3, c6, t0, HIGH_LOW
    vpclmulqdq c1, c4, t0, HIGH_LOW
    vpclmulqdq c6, c6, t0, LOW_LOW
    vpclmulqdq c0, A.lo, A.lo, LOW_LOW
    vpsrldq t2, c3, 8
    XOR c4, c4, t2
    vpclmulqdq c2, A.lo, A.lo, HIGH_HIGH
    vpclmulqdq c4, c4, t0, LOW_LOW
    JOIN %1, c4, c6
%endmacro

; SCALE to, a, factor: the factor is one word.
%macro SCALE 3
    COPY A, %2
    MOVE t1, %3.lo
    MOVE t0, [fold_constant]
    vpclmulqdq c3, A.hi, t1, HIGH_LOW
    vpclmulqdq c1, A.lo, t1, HIGH_LOW
    vpclmulqdq c0, A.lo, t1, LOW_LOW
    vpclmulqdq c2, A.hi, t1, LOW_LOW
    vpclmulqdq c4, c3, t0, HIGH_LOW
    JOIN %1, c4
%endmacro
