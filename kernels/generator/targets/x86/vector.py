"""How each operation on lanes is spelt in AVX2 and in AVX-512."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from ...ir.program import Lanes, Program, Value
from ..machine import Machine
from . import reorder
from .nasm import Nasm
from .scalar import CALLEE_SAVED

MULTIPLIES = {"mul", "mul_low_half", "mul_words", "madd_low", "madd_high"}
DESTRUCTIVE = {"madd_low", "madd_high", "add_into", "sub_into", "permute_into", "xor3"}
SWAP_NEIGHBOURS, FIRST_LANE, FIRST_PAIR = (1, 0, 3, 2), (0, 0, 0, 0), (0, 1, 0, 1)
PLAIN = {
    "add": "vpaddq",
    "sub": "vpsubq",
    "mul": "vpmuludq",
    "mul_low_half": "vpmuludq",
    "mul_words": "vpmullq",
    "madd_low": "vpmadd52luq",
    "madd_high": "vpmadd52huq",
    "permute_by": "vpermd",
    "look_up_bytes": "vpshufb",
}
MERGING = {"blend": "vpblendmq", "add_into": "vpaddq", "sub_into": "vpsubq"}
SHIFTS = {"shift_left": "vpsllq", "shift_left_word": "vpsllq", "shift_right": "vpsrlq"}
SHIFTS |= {"bytes_up": "vpslldq", "bytes_down": "vpsrldq"}  # within each pair of lanes
WIDENING = {"load_all": "vpbroadcastq", "load_mask": "vpbroadcastb", "load_masks": "vpmovsxbq"}
# vpternlogq's truth tables, for (first, second, third).
THIRD_IF_SECOND_ELSE_FIRST, XOR_OF_THREE = 0xB8, 0x96
MASK_REGISTERS = 7
SLOT = re.compile(r"\[rsp \+ (\d+)\]")
IDLE = "rax", "r11", "r9", "r8", "rcx", "rbx", "r13", "r14", "r15", "r12"  # or else an argument
USES_THAT_REPAY_A_BASE = 16
# VEX takes a byte less if the last operand is one of the first eight registers.
SWAP_TO_SHORTEN = re.compile(r"^(vp(?:addq|muludq|and|x?or) \w+, )(.mm[0-7]), (.mm(?:[89]|1\d))$")


def order_of(value: Value) -> Lanes | None:
    """Of a permutation that is known beforehand. An upper four lanes move as the lower do."""
    if value.op == "permute_into":
        return value.detail[1]
    return value.detail if value.op == "permute" else None


def _shift_in_zeros(value: Value, zero: Value) -> None:
    """A word that changes sides in its pair, beside a zero, needs no register to hold the zero."""
    if value.op == "pair_up" and value.detail == (1, 0) and zero in value.args:
        a, b = value.args
        value.op, value.args = ("bytes_up", (b,)) if a is zero else ("bytes_down", (a,))
        value.detail = 8  # bytes


def _packed(fields: Sequence[int], width: int) -> str:
    return f"{sum(field << width * i for i, field in enumerate(fields)):#x}"


class Vectors(Nasm):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        assert isinstance(program.target, Machine)
        self.evex = program.target.write_masks
        prefix = {16: "xmm", 32: "ymm", 64: "zmm"}[self.width]
        self.registers = [f"{prefix}{i}" for i in range(program.target.registers)]
        self.move = "vmovdqu64" if self.evex else "vmovdqu"
        self.lane_masks: dict[Lanes, str] = {}
        # Only at 128 bits: the wider routines' schedules were tuned with the shuffles.
        for block in program.blocks if self.width == 16 else ():
            for value in block.code:
                _shift_in_zeros(value, program.zero)

    def is_destructive(self, value: Value) -> bool:
        return value.op in DESTRUCTIVE or (value.op == "select" and self.evex)

    def in_memory(self, value: Value, args: Sequence[Value]) -> Sequence[int]:
        if value.op == "store" or (value.op in SHIFTS and not self.evex):
            return ()
        if order_of(value) in (FIRST_LANE, FIRST_PAIR):
            return ()
        return [len(args) - 1]

    def copy(self, to: str, register: str) -> list[str]:
        return [f"{self.move} {to}, {register}"]

    def reload(self, to: str, address: str) -> list[str]:
        return self.copy(to, address)

    def save(self, address: str, register: str) -> list[str]:
        return self.copy(address, register)

    def fetch(self, to: str, value: Value) -> list[str]:
        if value.op == "constant" and value.top == 0:
            low = f"xmm{to[3:]}"
            return [f"vpxor{'q' * (int(to[3:]) > 15)} {low}, {low}, {low}"]
        return [f"{WIDENING.get(value.op, self.move)} {to}, {self.address(value)}"]

    def _mask(self, lanes: Lanes) -> str:
        name = self.lane_masks.setdefault(lanes, f"k{len(self.lane_masks) + 1}")
        assert len(self.lane_masks) <= MASK_REGISTERS, "out of mask registers"
        return f"{{{name}}}"

    def _move_lanes(self, value: Value, out: str, operands: str) -> str:
        op, detail = value.op, value.detail
        if op == "pair_up":
            spellings = {(0, 0): "vpunpcklqdq {}, {}", (1, 1): "vpunpckhqdq {}, {}"}
            either = f"vshufpd {{}}, {{}}, {_packed(detail * (self.width // 16), 1)}"
            return spellings.get(detail, either).format(out, operands)
        if op == "interleave_bytes":
            return f"vpunpck{'lh'[detail]}bw {out}, {operands}"
        if op == "pick_pairs" and self.evex:
            return f"vshufi64x2 {out}, {operands}, {_packed(detail, len(detail) // 2)}"
        if op == "pick_pairs":
            return f"vperm2i128 {out}, {operands}, {_packed((detail[0], 2 + detail[1]), 4)}"
        if op == "blend" and not self.evex:
            return f"vpblendd {out}, {operands}, {sum(3 << 2 * lane for lane in detail[0]):#x}"
        return f"{MERGING[op]} {out}{self._mask(detail[0])}, {operands}"

    def _permute(self, order: Lanes, out: str, source: str) -> str:
        """`out` may have a write mask. On Zen 4 vpermq takes four cycles, and the others one."""
        if order[:4] == SWAP_NEIGHBOURS and "{" in out:  # vpshufd's mask would count 32-bit halves
            return f"vpermilpd {out}, {source}, {_packed([i & 1 for i in order], 1)}"
        if order[:4] == SWAP_NEIGHBOURS:
            return f"vpshufd {out}, {source}, 0x4e"
        if order == FIRST_LANE:
            return f"vpbroadcastq {out}, xmm{source[3:]}"
        if order == FIRST_PAIR:
            return f"vinserti{'64x2' if self.evex else '128'} {out}, {source}, xmm{source[3:]}, 1"
        return f"vpermq {out}, {source}, {_packed(order[:4], 2)}"

    def spell(
        self, value: Value, args: Sequence[Value], outs: Sequence[str], sources: Sequence[str]
    ) -> list[str]:
        op, out, operands = value.op, outs[0], ", ".join(sources[self.is_destructive(value) :])
        if op in PLAIN or op == "copy":
            return [f"{PLAIN.get(op, self.move)} {out}, {operands}"]
        if op in ("and", "or", "xor"):
            return [f"vp{op}{'q' * self.evex} {out}, {operands}"]
        if op in SHIFTS:
            return [f"{SHIFTS[op]} {out}, {operands}, {value.detail}"]
        if op == "xor3":
            return [f"vpternlogq {out}, {operands}, {XOR_OF_THREE:#x}"]
        if op == "select" and self.evex:
            return [f"vpternlogq {out}, {operands}, {THIRD_IF_SECOND_ELSE_FIRST:#x}"]
        if op == "select":
            return [f"vpblendvb {out}, {sources[0]}, {sources[2]}, {sources[1]}"]
        if op == "map_bytes":
            return [f"vgf2p8affineqb {out}, {operands}, 0"]
        if op == "carryless":
            return [f"vpclmulqdq {out}, {operands}, {_packed(value.detail, 4)}"]
        if order := order_of(value):
            mask = self._mask(value.detail[0]) if op == "permute_into" else ""
            return [self._permute(order, out + mask, operands)]
        return [self._move_lanes(value, out, operands)]

    def reordered(self, body: list[str], homes: int) -> list[str]:
        return reorder.reordered(self.program.name, body, homes)

    def routine(self, body: list[str], slots: int) -> list[str]:
        frame = slots * self.width
        if any(value.op in MULTIPLIES for block in self.program.blocks for value in block.code):
            mxcsr = f"[rsp + {frame}]"
            body = [f"FIX_MULTIPLIER_TIMING {mxcsr}", *body, f"RESTORE_MXCSR {mxcsr}"]
        masks = [
            line
            for lanes, name in self.lane_masks.items()
            for line in (f"mov eax, {sum(1 << lane for lane in lanes)}", f"kmovw {name}, eax")
        ]
        body, saved = self._with_short_addresses(
            [SWAP_TO_SHORTEN.sub(r"\1\3, \2", x) for x in body]
        )
        return self.function([*masks, *body, "vzeroupper"], frame + 4, saved)

    def _with_short_addresses(self, body: list[str]) -> tuple[list[str], list[str]]:
        """Idle general registers point into the frame's busiest parts, so that an address takes one
        byte, and not rsp's two or five. Also returns those of them that must be saved.
        """
        reach = 256 * (self.width if self.evex else 1)  # EVEX scales that byte by the width

        def part(slot: re.Match[str]) -> int:
            return (int(slot[1]) + reach // 2) // reach

        uses = Counter(part(slot) for line in body for slot in SLOT.finditer(line))
        busiest = [i for i, count in uses.most_common() if count >= USES_THAT_REPAY_A_BASE]
        bases = dict(zip(busiest, (r for r in IDLE if r not in self.arguments.values())))

        def shortened(slot: re.Match[str]) -> str:
            i = part(slot)
            return f"[{bases[i]} + {int(slot[1]) - reach * i}]" if i in bases else slot[0]

        lines = [f"lea {base}, [rsp + {reach * i}]" for i, base in bases.items()]
        lines += [SLOT.sub(shortened, line) if line[0] == "v" else line for line in body]
        return lines, [base for base in bases.values() if base in CALLEE_SAVED]
