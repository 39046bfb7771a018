; The faults of planted.c that C cannot express. Each takes the private key in rdx.
%include "abi.inc"

%macro FAULT 1
    FUNCTION %1, 0
    xor eax, eax
%endmacro

FAULT aligned_load
    movdqa xmm0, [rdx]
END_FUNCTION

FAULT lost_register
    inc r15
END_FUNCTION

FAULT lost_mxcsr
    FIX_MULTIPLIER_TIMING [rsp - 8]
END_FUNCTION

FAULT mmx_register
    movq mm7, [rdx]
    emms
END_FUNCTION

FAULT unsteady_multiply
    movq xmm0, [rdx]
    pmuludq xmm0, xmm0
END_FUNCTION

FAULT gather
    vpmovzxbd ymm1, [rdx]
    vpcmpeqd ymm2, ymm2, ymm2
    vpgatherdd ymm0, [rdx + ymm1], ymm2
END_FUNCTION

FAULT masked_load
    kmovb k1, [rdx]
    vmovdqu64 zmm0{k1}{z}, [rdx]
END_FUNCTION

FAULT vector_branch
    vpbroadcastb zmm17, [rdx]
    vptestmq k1, zmm17, zmm17
    kortestb k1, k1
    jz .zero
    nop
.zero:
END_FUNCTION

global no_unwinding:function hidden
no_unwinding:
    xor eax, eax
    ret
