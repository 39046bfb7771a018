"""A small compiler for branch-free arithmetic on 64-bit lanes.

`program` records operations and proves their bounds. `nasm` schedules them, allocates registers
and writes assembly; `portable` writes a program of one lane as C.
"""
