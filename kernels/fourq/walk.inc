; The control flow and the table look-ups of a walk. generator/fourq/ writes the arithmetic.
;
;   EACH_STEP elements, end     ; rsi and rdx are the steps and their count
;       ...                     ; add the entry in ymm0 and up
;   EACH_DOUBLING left
;       ...                     ; double
;   END_STEPS left, end         ; `left` and `end` are words of scratch, and so are rax and rcx
%include "abi.inc"

struc step                      ; curve.h asserts this layout
    .table:     resq 1
    .entries:   resw 1
    .doublings: resw 1
    .index:     resb 1
    .negative:  resb 1
    alignb 8
endstruc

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

; Reads the whole table of the step at rsi, whose entries have this many elements.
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
    vmovdqa ymm4, ymm0
    vpblendvb ymm0, ymm0, ymm1, ymm7
    vpblendvb ymm1, ymm1, ymm4, ymm7
    vpand ymm7, ymm7, [p_twice]
    vpxor ymm2, ymm2, ymm7
%endmacro

%macro EACH_STEP 2
    imul rdx, step_size
    add rdx, rsi
    mov %2, rdx
.step:
    LOOK_UP %1
%endmacro

%macro EACH_DOUBLING 1
    movzx eax, word [rsi + step.doublings]
    mov %1, rax
    test eax, eax
    jz .next
.double:
%endmacro

%macro END_STEPS 2
    dec %1
    jnz .double
.next:
    add rsi, step_size
    cmp rsi, %2
    jb .step
%endmacro

; Stores the entry in ymm0 to ymm3 as [word][sum, difference, scale, product].
%macro STORE_TRANSPOSED 1
    vpunpcklqdq ymm4, ymm0, ymm1
    vpunpckhqdq ymm5, ymm0, ymm1
    vpunpcklqdq ymm6, ymm3, ymm2
    vpunpckhqdq ymm7, ymm3, ymm2
    vperm2i128 ymm0, ymm4, ymm6, 0x20
    vperm2i128 ymm1, ymm5, ymm7, 0x20
    vperm2i128 ymm2, ymm4, ymm6, 0x31
    vperm2i128 ymm3, ymm5, ymm7, 0x31
    %assign i 0
    %rep 4
        vmovdqu [%1 + 32 * i], ymm %+ i
        %assign i i + 1
    %endrep
%endmacro
