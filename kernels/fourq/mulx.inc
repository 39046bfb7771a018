; The parts of the MULX walks that use AVX2. generator/fourq/mulx.py writes the arithmetic.
%include "step.inc"

section .rodata align=32
p_twice:       dq -1
top_word_of_p: dq -1 >> 1, -1, -1 >> 1
element_one:   dq 1, 0, 0, 0

%macro STORE_NEUTRAL 1
    vpxor xmm0, xmm0, xmm0
    vmovdqa ymm1, [element_one]
    vmovdqu [%1], ymm0
    vmovdqu [%1 + 32], ymm1
    vmovdqu [%1 + 64], ymm1
    vmovdqu [%1 + 96], ymm1
%endmacro

; LOOK_UP elements_in_an_entry
; Reads the whole table of the step at rsi, and leaves the digit's entry at rsp. Uses rax and rcx.
%macro LOOK_UP 1
    mov rax, [rsi + step.table]
    movzx ecx, word [rsi + step.entries]
    vpbroadcastb ymm4, [rsi + step.index]
    vpxor xmm5, xmm5, xmm5
    vpcmpeqb ymm6, ymm6, ymm6
    %assign i 0
    %rep %1
        vmovdqu ymm %+ i, [rax + 32 * i]
        %assign i i + 1
    %endrep
    dec ecx
    jz %%chosen
%%entry:
    add rax, 32 * %1
    vpaddb ymm4, ymm4, ymm6         ; counts down to the chosen entry
    vpcmpeqb ymm7, ymm4, ymm5
    %assign i 0
    %rep %1
        vpblendvb ymm %+ i, ymm %+ i, [rax + 32 * i], ymm7
        %assign i i + 1
    %endrep
    dec ecx
    jnz %%entry
%%chosen:                           ; a negative swaps sum and difference, and negates the product
    vpbroadcastb ymm7, [rsi + step.negative]
    vpsubb ymm7, ymm5, ymm7
    vpblendvb ymm4, ymm0, ymm1, ymm7
    vpblendvb ymm1, ymm1, ymm0, ymm7
    vpand ymm7, ymm7, [p_twice]
    vpxor ymm2, ymm2, ymm7
    vmovdqa [rsp], ymm4
    %assign i 1
    %rep %1 - 1
        vmovdqa [rsp + 32 * i], ymm %+ i
        %assign i i + 1
    %endrep
%endmacro
