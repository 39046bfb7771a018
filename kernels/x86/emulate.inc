; For test builds: NASM reads this before each source, and the macros stand in for IFMA, GFNI and
; wide carry-less multiplication, so that the kernels that ship run on any CPU with AVX-512F.
; An IFMA input of more than 52 bits, which hardware would cut in silence, traps.
; The macros keep every register and flag, but use the red zone. They take no write masks.

%include "abi.inc"

%define SCRATCH 256     ; width and immediate, second source, destination, first source

; Sets WIDTH, from the name of a vector register.
%macro MEASURE 1
    %defstr REGISTER_NAME %1
    %substr REGISTER_KIND REGISTER_NAME 1
    %if REGISTER_KIND == 'z'
        %assign WIDTH 64
    %elif REGISTER_KIND == 'y'
        %assign WIDTH 32
    %else
        %assign WIDTH 16
    %endif
%endmacro

; routine, immediate, destination, first source, second source (a register or memory)
%macro EMULATE 5
    MEASURE %3
    vmovdqu64 [rsp - 128], %3
    vmovdqu64 [rsp - 64], %4
    vmovdqu64 %3, %5
    lea rsp, [rsp - SCRATCH]
    vmovdqu64 [rsp + 64], %3
    mov dword [rsp], WIDTH | (%2) << 8
    call %1
    vmovdqu64 %3, [rsp + 128]
    lea rsp, [rsp + SCRATCH]
%endmacro

%macro vpmadd52luq 3
    EMULATE emulate_madd, 0, %1, %2, %3
%endmacro

%macro vpmadd52huq 3
    EMULATE emulate_madd, 1, %1, %2, %3
%endmacro

%macro vpclmulqdq 4
    EMULATE emulate_clmul, %4, %1, %2, %3
%endmacro

%macro vgf2p8affineqb 4
    EMULATE emulate_affine, %4, %1, %2, %3
%endmacro

%define OPERANDS rsp + 48   ; above five saved words and the return address

%macro SAVE 0
    pushfq
    push rax
    push rcx
    push rdx
    push rsi
    movzx ecx, byte [OPERANDS]
%endmacro

%macro RESTORE 0
    pop rsi
    pop rdx
    pop rcx
    pop rax
    popfq
    ret
%endmacro

section .text
emulate_madd:
    SAVE
.lane:
    mov rax, [OPERANDS + 56 + rcx]
    mov rdx, [OPERANDS + 184 + rcx]
    mov rsi, rax
    or rsi, rdx
    shr rsi, 52
    jnz .too_wide
    shl rax, 12
    mul rdx
    shr rax, 12
    test byte [OPERANDS + 1], 1
    cmovnz rax, rdx
    add [OPERANDS + 120 + rcx], rax
    sub ecx, 8
    jnz .lane
    RESTORE
.too_wide:
    ud2

emulate_affine:
    SAVE
    mov rsi, 0x0101010101010101
.byte:
    movzx eax, byte [OPERANDS + 191 + rcx]
    imul rax, rsi
    lea edx, [rcx - 1]
    and edx, -8
    and rax, [OPERANDS + 64 + rdx]
    %assign distance 4      ; each byte's parity, into its lowest bit
    %rep 3
        mov rdx, rax
        shr rdx, distance
        xor rax, rdx
        %assign distance distance / 2
    %endrep
    and rax, rsi
    mov rdx, 0x8040201008040201     ; takes byte i's to bit 63 - i
    imul rax, rdx
    shr rax, 56
    xor al, [OPERANDS + 1]
    mov [OPERANDS + 127 + rcx], al
    dec ecx
    jnz .byte
    RESTORE

emulate_clmul:
    SAVE
    vmovdqu64 [rsp - 64], zmm0
    vmovdqu64 [rsp - 128], zmm1
    movzx eax, byte [OPERANDS + 1]
    mov edx, eax
    and eax, 0x01
    and edx, 0x10
    lea rax, [OPERANDS + 176 + 8 * rax]
    shr edx, 1
    lea rdx, [OPERANDS + 48 + rdx]
.lane:
    vmovq xmm0, [rax + rcx]
    vmovq xmm1, [rdx + rcx]
    vpclmullqlqdq xmm0, xmm0, xmm1
    vmovdqu [OPERANDS + 112 + rcx], xmm0
    sub ecx, 16
    jnz .lane
    vmovdqu64 zmm0, [rsp - 64]
    vmovdqu64 zmm1, [rsp - 128]
    RESTORE
