; The ladder and the fixed-base sum of engine.h, with each lane on its own. Each macro defines the
; function that it is given. Neighbouring lines are independent where possible, so that they overlap.

%include "field.inc"

%macro RETURN 0
    vzeroupper
    END_FUNCTION
%endmacro

; TURN mask register, element: bit ecx of each lane's element, in all of the lane's bits.
%macro TURN 2
    mov eax, ecx
    shr eax, 5                      ; which 32 bits
    %if LANES > 1
        mov r8d, eax
        and r8d, 4
        imul r8d, LANES - 1         ; the high halves lie after all the low ones
        add eax, r8d
    %endif
    lea r8, %2.lo
    vpshufd %1, [r8 + 4 * rax], 0
    mov eax, ecx
    not eax
    and eax, 31
    vmovd xmm4, eax
    vpslld %1, %1, xmm4
    vpsrad %1, %1, 31
%endmacro

; Lopez and Dahab's formulas. Point 1 is always the latest double and point 2 the latest sum. A sum
; does not care about order, so nothing is swapped: a turn only chooses the point d to double.
;
;   X1 = (Xd + b Zd)^4      P = X1 Z2       X2 = PQ + x Z2
;   Z1 = (Xd Zd)^2          Q = X2 Z1       Z2 = (P + Q)^2
%macro LADDER 1
    SLOTS turns, x, b, X1, Z1, X2, Z2, Xd, Zd, P, Q
FUNCTION %1, FRAME
    BROADCAST rcx
    SET b, t0
    LOAD turns, rdx
    LOAD x, rdi
    COPY X2, A
    SET X1, [one]
    COPY Z2, A
    PLUS Z1, A, A
    mov ecx, GF251_BITS - 1
    align 32
.step:
    TURN t1, turns
    CHOOSE Zd, t1, Z2, Z1
    MOVE Q.lo, t1
    MULTIPLY P, X1, Z2
    MOVE t1, Q.lo
    CHOOSE Xd, t1, X2, X1
    SCALE A, Zd, b
    PLUS X1, A, Xd
    MULTIPLY Q, X2, Z1
    SQUARE X1, X1
    MULTIPLY Z1, Xd, Zd
    PLUS A, P, Q
    SQUARE Z2, A
    SQUARE X1, X1
    SQUARE Z1, Z1
    MULTIPLY X2, P, Q, x, Z2
    sub ecx, 1
    jnc .step
    COPY A, X1
    STORE rdi
    COPY A, Z1
    STORE rsi
    RETURN
%endmacro

; Adds (X2, Z2, S2, T2) to (X, Z, S, T), by Pornin's formulas, which are complete on points of odd
; order. T is XZ. Given `affine`, Z2 is 1 and is not read.
;
;   F = b (X X2)^2          P = S S2                X = P + Q       S = GP + FQ
;   G = b (Z Z2)^2          Q = (S + T)(S2 + T2)    Z = F + G
%macro ADD_POINT 1
    MULTIPLY F, X, X2
    %ifidn %1, affine
        SQUARE G, Z
        PLUS B, S2, X2
    %else
        MULTIPLY A, Z, Z2
        SQUARE G, A
        PLUS B, S2, T2
    %endif
    PLUS A, S, T
    MULTIPLY Q, A, B
    SQUARE F, F
    SCALE G, G, b
    MULTIPLY P, S, S2
    SCALE F, F, b
    PLUS X, P, Q
    PLUS Z, F, G
    MULTIPLY S, G, P, F, Q
    MULTIPLY T, X, Z
%endmacro

%macro PERMUTE_LANES 3              ; to, from, order
    COPY A, %2
    vshufi64x2 A.lo, A.lo, A.lo, %3
    vshufi64x2 A.hi, A.hi, A.hi, %3
    COPY %1, A
%endmacro

; Each lane adds up every LANES-th term, and then the lanes are added to each other.
%macro SUM 1
    SLOTS b, X, Z, S, T, X2, Z2, S2, T2, F, G, P, Q
    %assign S_OFFSET 32 * ((WINDOWS + 3) & -4)
FUNCTION %1, FRAME
    BROADCAST rcx
    SET b, t0
    SET Z, [one]
    LOAD X, rdx
    COPY T, A
    LOAD S, rdx + S_OFFSET
    mov ecx, (WINDOWS - 1) / LANES
    align 32
.term:
    add rdx, ELEMENT
    LOAD X2, rdx
    LOAD S2, rdx + S_OFFSET
    ADD_POINT affine
    dec ecx
    jnz .term
    %if LANES > 1
        mov ecx, 2
    .halve:                         ; lanes 0 and 1 get 0 + 1 and 2 + 3
        PERMUTE_LANES X2, X, ODD_LANES
        PERMUTE_LANES Z2, Z, ODD_LANES
        PERMUTE_LANES S2, S, ODD_LANES
        PERMUTE_LANES T2, T, ODD_LANES
        PERMUTE_LANES X, X, EVEN_LANES
        PERMUTE_LANES Z, Z, EVEN_LANES
        PERMUTE_LANES S, S, EVEN_LANES
        PERMUTE_LANES T, T, EVEN_LANES
        ADD_POINT projective
        dec ecx
        jnz .halve
    %endif
    COPY A, X
    STORE rdi, 1
    COPY A, Z
    STORE rsi, 1
    RETURN
%endmacro

; The engine's `multiply` and `square`.
%macro FIELD_FUNCTIONS 2
FUNCTION %1, 0
    LOAD B, rdx
    LOAD A, rsi
    MULTIPLY A, A, B
    STORE rdi
END_FUNCTION

FUNCTION %2, 0
    LOAD A, rsi
.again:
    SQUARE A, A
    dec rdx
    jnz .again
    STORE rdi
END_FUNCTION
%endmacro
