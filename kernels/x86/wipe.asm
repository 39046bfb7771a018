%include "abi.inc"

%define KUMMER_AVX2 1
%define KUMMER_AVX512 2

; void kummer_wipe_x86(size_t size, kummer_backend cpu)
; Zeroes at least `size` bytes below its return address, and every register that a call clobbers.
FUNCTION kummer_wipe_x86, 0
    mov rsp, rbp
    mov rax, rbp
    sub rax, rdi
    cmp esi, KUMMER_AVX2
    jb .sse2
    je .avx2
    %assign i 16
    %rep 16
        vpxord xmm %+ i, xmm %+ i, xmm %+ i
        %assign i i + 1
    %endrep
    %assign i 0
    %rep 8
        kxorw k %+ i, k %+ i, k %+ i
        %assign i i + 1
    %endrep
.avx2:
    vzeroall
    sub rsp, 32
    vmovdqu [rsp], ymm0
    and rsp, -32
    vmovdqa [rsp], ymm0
.avx2_block:
    add rsp, -128
    %assign i 0
    %rep 4
        vmovdqa [rsp + 32 * i], ymm0
        %assign i i + 1
    %endrep
    cmp rsp, rax
    ja .avx2_block
    jmp .integers
.sse2:
    %assign i 0
    %rep 16
        pxor xmm %+ i, xmm %+ i
        %assign i i + 1
    %endrep
.sse2_block:
    sub rsp, 16
    movdqa [rsp], xmm0
    cmp rsp, rax
    ja .sse2_block
.integers:
    xor ecx, ecx
    xor edx, edx
    xor r8d, r8d
    xor r9d, r9d
    xor r10d, r10d
    xor r11d, r11d
END_FUNCTION
