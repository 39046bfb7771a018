"""Times blocks of routines, each over and over, in this process.

The code takes constant time, so it needs no real data: constants and pointers lead into the stack.
"""

from __future__ import annotations

import ctypes
import mmap
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from iced_x86 import Decoder

INSTRUCTIONS_A_RUN = 24_000  # some microseconds: long for the clock, but short for an interruption
CONSTANTS, POINTERS, STACK = 0x10800, 0x20000, 0x80000  # above rsp, where a routine's frame is
BODY = 256  # where the block starts
# uint64_t ticks(uint64_t rounds)
HARNESS = f"""bits 64
    push rbp
    mov rbp, rsp
    %macro EACH 2-*
        %define %%action %1
        %rep %0 - 1
            %%action %2
            %rotate 1
        %endrep
    %endmacro
    %macro POINT 1
        lea %1, [rsp + pointer]
        %assign pointer pointer + 0x8240
    %endmacro
    %macro CLOCK 0
        lfence
        rdtsc
    %endmacro
    CLOCK
    EACH push, rbx, r12, r13, r14, r15, rax, rdi
    sub rsp, {STACK}
    and rsp, -4096
    %assign pointer {POINTERS}
    EACH POINT, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    jmp again
    times {BODY} - ($ - $$) int3
again:
BLOCK
    dec qword [rbp - 56]
    jnz again
    CLOCK
    sub eax, [rbp - 48]
    lea rsp, [rbp - 40]
    EACH pop, r15, r14, r13, r12, rbx, rbp
    vzeroupper
    ret
"""


def assemble(text: str) -> bytes:
    text = re.sub(r"\[\.c(\d+)\]", rf"[rsp + {CONSTANTS} + 64 * \1]", text)
    with TemporaryDirectory() as directory:
        Path(directory, "block.asm").write_text(text)
        subprocess.run(["nasm", "-f", "bin", "block.asm"], cwd=directory, check=True)
        return Path(directory, "block").read_bytes()


class Stopwatch:
    def __init__(self, instructions: list[str], is_loop: bool) -> None:
        """A block that is no loop must finish before it starts again."""
        block = "\n".join(instructions + ["lfence"] * (not is_loop))
        image = assemble(HARNESS.replace("BLOCK", block))
        self.code = list(Decoder(64, image[BODY:]))[: len(instructions)]
        self.rounds = INSTRUCTIONS_A_RUN // len(instructions) + 1
        access = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
        self._memory = mmap.mmap(-1, len(image), mmap.MAP_PRIVATE, access)
        self._memory.write(image)
        self.entry = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        self.body = self.entry + BODY
        self._run = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_uint64)(self.entry)

    def ticks(self) -> float:
        """For one round. The first run refills the CPU's caches."""
        return min(self._run(self.rounds) for _ in range(3)) / self.rounds


def race(watches: Sequence[Stopwatch], turns: int) -> list[float]:
    """Each one's ticks with the core to itself.

    A neighbour on the core slows a whole turn alike. So each is judged by its median share of a
    turn, among the fastest quarter of the turns.
    """
    rows = sorted(([watch.ticks() for watch in watches] for _ in range(turns)), key=sum)
    shares = zip(*([ticks / sum(row) for ticks in row] for row in rows[: turns // 4 + 1]))
    return [median(own) * sum(rows[0]) for own in shares]
