"""A built library's symbols and bytes."""

from __future__ import annotations

import re
from io import BytesIO
from pathlib import Path

from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from .machines.aarch64 import Aarch64
from .machines.base import Machine
from .machines.x86 import X86
from .refusal import Refusal

ARCHITECTURES: dict[str, type[Machine]] = {"EM_X86_64": X86, "EM_AARCH64": Aarch64}
# An assembly routine's name has its kernel's in it. A test compares this with the build's objects.
ASSEMBLY = re.compile(
    r"kummer_\w+"
    r"_(avx2|avx512|gfni|ifma|intel|mulx|vpclmul|zen[45]|x86|a64|neon|pmull|aarch64)(x\d+)?"
)


class Library:
    def __init__(self, image: bytes) -> None:
        self.image = image
        elf = ELFFile(BytesIO(image))
        self.architecture = ARCHITECTURES.get(elf["e_machine"])
        self.read_only = [
            (segment["p_vaddr"], segment["p_offset"], segment["p_filesz"])
            for segment in elf.iter_segments("PT_LOAD")
            if not segment["p_flags"] & P_FLAGS.PF_W
        ]
        symbols = [s for table in elf.iter_sections("SHT_SYMTAB") for s in table.iter_symbols()]
        if not symbols:
            raise Refusal("it has no symbols: prove it before it is stripped")
        self.symbols = {s.name: (s["st_value"], s["st_size"]) for s in symbols if s["st_size"]}
        self.functions = [s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC"]
        self.assembly = sorted(name for name in self.functions if ASSEMBLY.fullmatch(name))

    @staticmethod
    def open(path: Path) -> Library:
        return Library(path.read_bytes())

    def file_offset(self, address: int, size: int) -> int:
        for start, offset, length in self.read_only:
            if start <= address and address + size <= start + length:
                return offset + address - start
        raise Refusal(f"memory: {address:#x} is not in a read-only part of the library")

    def read(self, address: int, size: int) -> bytes:
        offset = self.file_offset(address, size)
        return self.image[offset : offset + size]

    def contents(self, symbol: str) -> bytes:
        if symbol not in self.symbols:
            raise Refusal(f"the library has no {symbol}")
        return self.read(*self.symbols[symbol])
