; What every assembly file needs under the System V ABI: position independence, a stack that is
; not executable, CET marks, and unwind data, for which NASM has no directives.
;
;   FUNCTION name, frame_bytes[, callee-saved register...]
;       ...                 ; rsp is 64-byte aligned, with frame_bytes above it; rbp is taken
;   END_FUNCTION            ; restores the registers and returns
;
; LEAF name ... END_LEAF is for a short one that has no frame and saves no register.

%ifndef ABI_INC
%define ABI_INC

default rel

section .note.GNU-stack noalloc noexec nowrite progbits

section .note.gnu.property note alloc noexec align=8
    dd 4, 16, 5             ; name size, descriptor size, NT_GNU_PROPERTY_TYPE_0
    db "GNU", 0
    dd 0xC0000002, 4, 3, 0  ; GNU_PROPERTY_X86_FEATURE_1_AND: IBT and SHSTK

%define DWARF_rbx 3
%define DWARF_rbp 6
%define DWARF_rsp 7
%define DWARF_r12 12
%define DWARF_r13 13
%define DWARF_r14 14
%define DWARF_r15 15
%define DWARF_RETURN 16
%define CFA_ADVANCE4 0x04
%define CFA_DEFINE 0x0C
%define CFA_ADVANCE 0x40
%define CFA_SAVED 0x80
%define PAGE 4096

section .eh_frame progbits alloc noexec nowrite align=8
common_frame_entry:
    dd .end - $ - 4, 0
    db 1, "zR", 0, 1, -8 & 0x7F, DWARF_RETURN, 1, 0x1B  ; addresses are signed, 4 bytes, relative
    db CFA_DEFINE, DWARF_rsp, 8, CFA_SAVED + DWARF_RETURN, 1
    align 8, db 0
.end:

%macro FUNCTION 2-7
    %push function
    %assign %$saved %0 - 2
    %assign %$frame %2
    section .text.%1 exec align=64  ; its own, so that the linker can drop it
    global %1:function hidden (%$end - %1)
%1:
%$start:
    endbr64
    push rbp
    mov rbp, rsp
    %assign %$i 0
    %rep %$saved
        %xdefine %$register%[%$i] %3
        push %3
        %rotate 1
        %assign %$i %$i + 1
    %endrep
%$pushed:
    and rsp, -64
    %rep %$frame / PAGE     ; touch each page, so that no guard page is stepped over
        sub rsp, PAGE
        mov [rsp], rbp
    %endrep
    %if %$frame % PAGE
        sub rsp, (%$frame % PAGE + 63) & -64
    %endif
%endmacro

%macro END_FUNCTION 0
    %assign %$i 0
    %rep %$saved
        mov %$register%[%$i], [rbp - 8 * (%$i + 1)]
        %assign %$i %$i + 1
    %endrep
    leave
    ret
%$end:
    section .eh_frame
    dd %$entry_end - $ - 4
    dd $ + 4 - common_frame_entry - 4
    dd %$start - $
    dd %$end - %$start
    db 0
    db CFA_ADVANCE + 5, CFA_DEFINE, DWARF_rsp, 16, CFA_SAVED + DWARF_rbp, 2
    db CFA_ADVANCE + 3, CFA_DEFINE, DWARF_rbp, 16
    db CFA_ADVANCE + %$pushed - %$start - 8
    %assign %$i 0
    %rep %$saved
        db CFA_SAVED + DWARF_%[%$register%[%$i]], %$i + 3
        %assign %$i %$i + 1
    %endrep
    db CFA_ADVANCE4
    dd %$end - 1 - %$pushed
    db CFA_DEFINE, DWARF_rsp, 8
    align 8, db 0
%$entry_end:
    section .text
    %pop
%endmacro

%macro LEAF 1
    %push leaf
    section .text.%1 exec align=16
    global %1:function hidden (%$end - %1)
%1:
%$start:
    endbr64
%endmacro

%macro END_LEAF 0
    ret
%$end:
    section .eh_frame
    dd 20
    dd $ + 4 - common_frame_entry - 4
    dd %$start - $
    dd %$end - %$start, 0, 0
    section .text
    %pop
%endmacro

; On some Intel CPUs a vector multiply may retire a cycle late for certain operands, unless MXCSR
; is 0x1FBF (Intel, "MXCSR Configuration Dependent Timing"). This saves the caller's MXCSR in the
; four bytes that it is given, for RESTORE_MXCSR. The fences keep the multiplies between the two.
%macro FIX_MULTIPLIER_TIMING 1
    stmxcsr %1
    ldmxcsr [steady_mxcsr]
    lfence
%endmacro

%macro RESTORE_MXCSR 1
    lfence
    ldmxcsr %1
%endmacro

section .rodata align=64
steady_mxcsr: dd 0x1FBF
    align 64, db 0

%endif
