%include "abi.inc"

extern machine
%define REGISTER(i) [machine + 4096 + 8 * (i)]

%macro EACH_REGISTER 1
    %1 rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
%endmacro

%macro LOAD 16
    %assign i 0
    %rep 16
        mov %1, REGISTER(i)
        %rotate 1
        %assign i i + 1
    %endrep
%endmacro

%macro SAVE 16
    %assign i 0
    %rep 16
        mov REGISTER(i), %1
        %rotate 1
        %assign i i + 1
    %endrep
%endmacro

section .bss align=8
own_frame: resq 1
own_stack: resq 1
target: resq 1

global machine_stop:function hidden

FUNCTION machine_run, 0, rbx, r12, r13, r14, r15
    mov [own_frame], rbp
    mov [own_stack], rsp
    mov [target], rdi
    push qword REGISTER(16)
    popfq
    EACH_REGISTER LOAD
    jmp [target]
machine_stop:
    EACH_REGISTER SAVE
    mov rbp, [own_frame]
    mov rsp, [own_stack]
    pushfq
    pop qword REGISTER(16)
END_FUNCTION
