"""A built library's symbols and bytes, in the file and as the loader leaves them."""

from __future__ import annotations

import re
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any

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


BASE = 0x2000_0000_0000  # where operations/ loads the library
IMPORTS = 0x4000_0000_0000  # and where it puts what the library takes from others
PAGE = 4096
RELATIVE, SYMBOLIC = (8, 1027), (1, 6, 7, 257, 1025, 1026)  # relocations of x86-64 and aarch64
THREAD_LOCAL = 16, 17, 18, 36, 1028, 1029, 1030, 1031  # the provider's, which no operation uses
NOT_KNOWN = b"\xff" * 4  # kernels/backend.c's memory of the CPU's features, before it asks


class Library:
    def __init__(self, image: bytes) -> None:
        self.image = image
        elf = ELFFile(BytesIO(image))
        self.machine = elf["e_machine"]
        self.architecture = ARCHITECTURES.get(self.machine)
        self.segments = [segment.header for segment in elf.iter_segments("PT_LOAD")]
        for low, high in pairwise(self.segments):
            if (low.p_vaddr + low.p_memsz - 1) // PAGE >= high.p_vaddr // PAGE:
                raise Refusal("two of its segments share a page")
        self.relro = [_span(segment.header) for segment in elf.iter_segments("PT_GNU_RELRO")]
        symbols = [s for table in elf.iter_sections("SHT_SYMTAB") for s in table.iter_symbols()]
        if not symbols:
            raise Refusal("it has no symbols: prove it before it is stripped")
        self.symbols = {s.name: (s["st_value"], s["st_size"]) for s in symbols if s["st_size"]}
        self.functions = [s.name for s in symbols if s["st_info"]["type"] == "STT_FUNC"]
        self.assembly = sorted(name for name in self.functions if ASSEMBLY.fullmatch(name))
        self.starts = {self.symbols[n][0]: n for n in self.functions if n in self.symbols}
        self.exports: dict[str, int] = {}
        self.imports: dict[int, str] = {}
        self.relocated: dict[int, int] = {}  # the bytes that the loader writes
        for dynamic in elf.iter_segments("PT_DYNAMIC"):
            self._link(dynamic)

    def _link(self, dynamic: Any) -> None:
        addresses = []
        for i, symbol in enumerate(dynamic.iter_symbols()):
            if symbol["st_shndx"] == "SHN_UNDEF":
                addresses.append(IMPORTS + 8 * i)
                self.imports[addresses[-1]] = symbol.name
            elif symbol["st_info"]["type"] in ("STT_FUNC", "STT_OBJECT", "STT_SECTION"):
                addresses.append(self.exports.setdefault(symbol.name, BASE + symbol["st_value"]))
            else:
                raise Refusal(f"the prover does not know the type of its symbol {symbol.name}")
        for kind, table in dynamic.get_relocation_tables().items():
            for entry in (relocation.entry for relocation in table.iter_relocations()):
                at = entry["r_offset"]
                if not (data := self._bytes(at, 8, P_FLAGS.PF_W, P_FLAGS.PF_W)):
                    raise Refusal(f"a relocation rewrites its code or constants, at {at:#x}")
                if kind == "RELR":
                    value = BASE + int.from_bytes(data, "little")
                elif entry["r_info_type"] in RELATIVE:
                    value = BASE + entry["r_addend"]
                elif entry["r_info_type"] in SYMBOLIC:
                    value = addresses[entry["r_info_sym"]] + entry["r_addend"]
                elif entry["r_info_type"] in THREAD_LOCAL:
                    value = IMPORTS
                else:
                    raise Refusal(f"the prover does not know the relocation at {at:#x}")
                self.relocated.update(enumerate(value.to_bytes(8, "little"), at))

    @staticmethod
    def open(path: Path) -> Library:
        return Library(path.read_bytes())

    def _offset(self, address: int, size: int, flags: int, wanted: int) -> int | None:
        for each in self.segments:
            start = address - each.p_vaddr
            if 0 <= start <= each.p_filesz - size and each.p_flags & flags == wanted:
                return int(each.p_offset + start)
        return None

    def _bytes(self, address: int, size: int, flags: int, wanted: int) -> bytes:
        """From a segment in which those flags are as wanted; or none."""
        offset = self._offset(address, size, flags, wanted)
        return b"" if offset is None else self.image[offset : offset + size]

    def file_offset(self, address: int, size: int) -> int:
        if (offset := self._offset(address, size, P_FLAGS.PF_W, 0)) is None:
            raise Refusal(f"memory: {address:#x} is not in a read-only part of the library")
        return offset

    def read(self, address: int, size: int) -> bytes:
        offset = self.file_offset(address, size)
        return self.image[offset : offset + size]

    def contents(self, symbol: str) -> bytes:
        if symbol not in self.symbols:
            raise Refusal(f"the library has no {symbol}")
        return self.read(*self.symbols[symbol])

    # ---- Once it is loaded at BASE ----

    def function(self, name: str) -> int:
        """As a program would find it. The module exports none, but links them in."""
        if name not in self.exports and name not in self.symbols:
            raise Refusal(f"the library has no {name}")
        return self.exports.get(name) or BASE + self.symbols[name][0]

    def name_at(self, address: int) -> str:
        below = [start for start in self.starts if start <= address - BASE < IMPORTS - BASE]
        return self.imports.get(address) or (self.starts[max(below)] if below else "no function")

    @staticmethod
    def holds(address: int) -> bool:
        return BASE <= address < IMPORTS

    def code(self, address: int, most: int) -> bytes:
        for size in range(most, 0, -1):
            if code := self._bytes(address - BASE, size, P_FLAGS.PF_W | P_FLAGS.PF_X, P_FLAGS.PF_X):
                return code
        raise Refusal("it runs what is not the library's code")

    def loaded(self, address: int, size: int, features: int | None = None) -> bytes:
        """Constants. The only variables that may be read are those that hold the CPU's features."""
        at = address - BASE
        data = self._bytes(at, size, P_FLAGS.PF_W, P_FLAGS.PF_W)
        if data and any(at in span and at + size <= span.stop for span in self.relro):
            return bytes(self.relocated.get(i, byte) for i, byte in enumerate(data, at))
        if data == NOT_KNOWN and features is not None:
            return features.to_bytes(4, "little")
        return self.read(at, size)


def _span(segment: Any) -> range:
    return range(segment.p_vaddr, segment.p_vaddr + segment.p_memsz)
