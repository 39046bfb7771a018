"""What llvm-mca makes of a block on two Intel cores, for tuning on any other CPU."""

from __future__ import annotations

import re
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile
from iced_x86 import Decoder, FlowControl, Formatter, FormatterSyntax, Instruction, Mnemonic

# Skylake has no IFMA, but its model takes that for any other multiplication.
CORES = {"Skylake": "skylake-avx512", "Golden Cove": "sapphirerapids"}
ROUNDS = 12
INSTRUCTIONS = 2000  # a short loop gets more rounds, or its start would count for much


def cycles(code: list[Instruction], core: str) -> float:
    """For one round."""
    text = "\n".join(map(Formatter(FormatterSyntax.GAS).format, code))
    rounds = max(ROUNDS, INSTRUCTIONS // len(code))
    command = ["llvm-mca-19", "-mtriple=x86_64", f"-mcpu={CORES[core]}", f"-iterations={rounds}"]
    command += ["-mattr=+avx512ifma,+vpclmulqdq,+gfni", "-all-views=false", "-summary-view"]
    report = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return int(re.findall(r"Total Cycles: +(\d+)", report)[0]) / rounds


def on_each_core(code: list[Instruction]) -> dict[str, float]:
    return {core: cycles(code, core) for core in CORES}


def longest_loops(library: Path) -> dict[str, list[Instruction]]:
    """Of each assembly routine that has a loop, without its counting and its jump."""
    loops = {}
    with library.open("rb") as file:
        elf = ELFFile(file)
        for symbol in elf.get_section_by_name(".symtab").iter_symbols():
            if not re.fullmatch(r"kummer_\w*_(avx2|avx512|ifma|intel|mulx|zen\d)\w*", symbol.name):
                continue
            file.seek(next(elf.address_offsets(symbol["st_value"])))
            code = list(Decoder(64, file.read(symbol["st_size"])))
            bodies = [
                [inside for inside in code if jump.near_branch_target <= inside.ip < jump.ip][:-1]
                for jump in code
                if jump.flow_control == FlowControl.CONDITIONAL_BRANCH
            ]
            if any(bodies):
                body = max(bodies, key=len)
                while len(body) > 1 and body[-1].mnemonic == Mnemonic.ADD:  # a pointer moves on
                    body.pop()
                loops[symbol.name] = body
    return loops
