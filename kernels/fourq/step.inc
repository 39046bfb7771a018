; curve.h's `step`, which asserts this layout.
%include "abi.inc"

struc step
    .table:     resq 1
    .entries:   resw 1
    .doublings: resw 1
    .index:     resb 1
    .negative:  resb 1
    alignb 8
endstruc
