; VPCLMULQDQ, on four elements at a time.
%define LANES 4
%define TERNARY 1
%include "curve.inc"

LADDER kummer_binary_wide_ladder_ifma
SUM kummer_binary_sum_ifma

; One ladder, with the formulas of LADDER spread over the lanes:
;
;   Ps = (X1, X2, Xd, b) * (Z2, Z1, Zd, Zd)         = (P, Q, Xd Zd, b Zd)
;   Zs = (Ps + (Q, P, 0, Xd))^2                     = (Z2, Z2, Z1, v)
;   Xs = (Z2, Q, Z1, v) * (x, P, 0, v)              = (x Z2, PQ, 0, X1)
;
; X2 is the sum of two lanes, so PQ is added wherever x Z2 is gathered.

%macro REGISTERS 1-*                ; elements in zmm16 and up
    %assign n 16
    %rep %0
        %xdefine %1.lo zmm %+ n
        %assign n n + 1
        %xdefine %1.hi zmm %+ n
        %assign n n + 1
        %rotate 1
    %endrep
%endmacro

%macro LANE_ORDER 4                 ; for vpermq
    %rep 4
        dq 2 * %1, 2 * %1 + 1
        %rotate 1
    %endrep
%endmacro

section .rodata
align 64
x_order:
    LANE_ORDER 3, 0, 3, 2
    LANE_ORDER 3, 0, 0, 2           ; on a turn
z_order:
    LANE_ORDER 0, 2, 2, 2
    LANE_ORDER 0, 2, 0, 0

%macro GATHER 3                     ; to, from, pair of orders
    MOVE t0, [%3]
    MOVE t1, [%3 + VECTOR]
    vpblendmq t0{turn}, t0, t1
    vpermq %1.lo, t0, %2.lo
    vpermq %1.hi, t0, %2.hi
%endmacro

%macro LANE_MASK 2                  ; mask register, bit for each word
    mov eax, %2
    kmovb %1, eax
%endmacro

%define lane_0 k1
%define lane_1 k2
%define lane_3 k3
%define lanes_0_1 k4
%define turn k5
%define lanes_with_X2 k6

REGISTERS Xs, Zs, Ps, addend, x, b
FUNCTION kummer_binary_ladder_ifma, 0
    LANE_MASK lane_0, 0b00_00_00_11
    LANE_MASK lane_1, 0b00_00_11_00
    LANE_MASK lane_3, 0b11_00_00_00
    LANE_MASK lanes_0_1, 0b00_00_11_11
    vpbroadcastq b.lo{lane_3}{z}, rcx
    vpsrldq b.lo, b.lo, 8
    vbroadcasti64x2 x.lo{lane_0}{z}, [rdi]
    vbroadcasti64x2 x.hi{lane_0}{z}, [rdi + 16]
    COPY Xs, x
    MOVE Xs.lo{lane_3}, [one]
    SET Zs, [one]
    MOVE Zs.lo{lane_0}{z}, Zs.lo
    mov ecx, GF251_BITS - 1
    align 32
.step:
    mov eax, ecx
    shr eax, 6
    mov rax, [rdx + 8 * rax]
    bt rax, rcx
    sbb eax, eax
    kmovb turn, eax
    and eax, 0b00_11_00_00
    or eax, 0b00_00_11_00
    kmovb lanes_with_X2, eax
    GATHER B, Zs, z_order
    GATHER A, Xs, x_order
    vshufi64x2 Ps.lo{lanes_with_X2}{z}, Xs.lo, Xs.lo, 0b01_01_01_01
    vshufi64x2 Ps.hi{lanes_with_X2}{z}, Xs.hi, Xs.hi, 0b01_01_01_01
    XOR3 A.lo, Ps.lo, b.lo
    XOR A.hi, A.hi, Ps.hi
    vshufi64x2 addend.lo{lane_3}{z}, A.lo, A.lo, 0b10_00_00_00
    vshufi64x2 addend.hi{lane_3}{z}, A.hi, A.hi, 0b10_00_00_00
    MULTIPLY Ps, A, B
    vshufi64x2 addend.lo{lanes_0_1}, A.lo, A.lo, 0b00_00_00_01
    vshufi64x2 addend.hi{lanes_0_1}, A.hi, A.hi, 0b00_00_00_01
    PLUS A, A, addend
    SQUARE Zs, A
    vpblendmq B.lo{lane_1}, x.lo, addend.lo
    vpblendmq B.hi{lane_1}, x.hi, addend.hi
    MOVE B.lo{lane_3}, Zs.lo
    MOVE B.hi{lane_3}, Zs.hi
    MOVE A.lo{lane_1}, Ps.lo
    MOVE A.hi{lane_1}, Ps.hi
    MULTIPLY Xs, A, B
    sub ecx, 1
    jnc .step
    PERMUTE_LANES A, Xs, 3
    STORE rdi, 1
    PERMUTE_LANES A, Zs, 2
    STORE rsi, 1
    RETURN
