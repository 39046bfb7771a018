"""Each instruction's meaning, against the CPU."""

import ctypes
import itertools
import mmap
import re
from pathlib import Path

import iced_x86 as iced
import pytest

from proof import terms
from proof.contract import InPlace
from proof.contracts import contract_of
from proof.machines.x86 import X86
from proof.machines.x86.cpu import MEANINGS, MNEMONICS
from proof.machines.x86.vector import look_up, map_octet
from proof.refusal import Refusal
from proof.terms import Public, Term

from .concrete import Executable, awkward_word, value_of

pytestmark = pytest.mark.any_openssl

# <a|b> is each of a and b, and # is some random bytes. V is a vector register, W one of 256 bits
# or more, K a write mask or none, M is memory, and B a word of memory in every lane.
GENERAL = """
<mov|add|adc|sub|sbb|cmp|and|or|xor|test> <rax, rcx|rax, rax|eax, ecx|eax, eax|rax, M|M, rcx>
<mov|add|adc|sub|sbb|cmp|and|or|xor|test> <rax|rcx|eax|ecx|qword M>, <0|1|-1|#|0x12345|-0x12345>
mov <rax, 0x123456789abcdef0|eax, M|M, ecx>
<movzx|movsx> <eax|rax>, <cl|byte M>
lea <rax|eax>, [rcx + <rdx|4 * rdx|rdx - 77|0x12345>]
<cmovb|cmovae|cmove|cmovne|adcx|adox|imul> <rax, rcx|rax, M|eax, ecx>
<neg|not|inc|dec> <rax|eax|qword M>
mulx <rax, rcx|rax, rax|rdx, rax>, <rdx|rcx|M>
imul <rcx|rax|rdx|qword M>
imul rax, <rcx|M>, <19|-3|121666>
<shl|shr|sar|bt|btr|bts> <rax|eax|qword M>, <1|13|31>
<shl|shr|sar|bt|btr|bts> rax, <32|63>
<shld|shrd> rax, rcx, <1|13|63>
"""
VEX = """
<vpaddq|vpsubq|vpand|vpandn|vpor|vpxor|vpunpcklqdq|vpunpckhqdq> V0, V1, <V1|V2|M>
<vpmuludq|vpmuldq> V0, V1, <V1|V2|M>
<vpshufb|vpunpcklbw|vpunpckhbw> V0, V1, <V2|M>
<vpsllq|vpsrlq|vpsrldq|vpslldq> V0, V1, <0|1|8|13|16|63|64>
<vmovdqu|vmovdqa> <V0, V1|V0, M|M, V1>
vmovq <xmm0, <rax|xmm1|M>|<rax|M>, xmm1>
vpextrq <rax|M>, xmm1, <0|1>
<vpbroadcastb|vpbroadcastq|vpmovsxbq> V0, <xmm1|M>
<vpblendd|vshufpd> V0, V1, <V2|M>, #
vpblendvb V0, V1, <V2|M>, V3
<vpshufd|vpermilpd> V0, <V1|M>, #
vpalignr V0, V1, <V2|M>, <0|3|8|16|21|32>
vpermq ymm0, <ymm1|M>, #
vpermd ymm0, ymm1, <ymm2|M>
vperm2i128 ymm0, ymm1, <ymm2|M>, <0x20|0x31|0x83|#>
vbroadcasti128 ymm0, M
vextracti128 <xmm0|M>, ymm1, <0|1>
vinserti128 ymm0, ymm1, <xmm2|M>, <0|1>
vpclmulqdq xmm0, xmm1, <xmm2|M>, <0|1|16|17>
vzeroupper
<movaps|xorps> xmm0, <xmm0|xmm1|M>
movaps M, xmm1
"""
EVEX = """
<vpaddq|vpsubq|vpandq|vpandnq|vporq|vpxorq|vpmuludq|vpmullq|vpblendmq> V0K, V1, <V2|M|B>
<vpunpcklqdq|vpunpckhqdq|vpermt2q|vpermi2q> V0K, V1, <V2|M>
<vpshufb|vpunpcklbw|vpunpckhbw> V0, V1, <V2|M>
<vpsllq|vpsrlq> V0K, <V1|M>, <1|13|64>
<vpsrldq|vpslldq> V0, <V1|M>, <3|8>
vpternlogq V0K, V1, <V2|M>, <0xca|0xac|0xe2|0xb8|0xe4|0xd8|0x96|#>
<vmovdqu64|vmovdqa64> <V0K, V1|V0K, M|M, V1>
vmovq <xmm0, <rax|xmm1|M>|<rax|M>, xmm1>
<kmovb|kmovw> <k1, eax|eax, k1|k1, M>
vptestmq k1, V1, <V2|M>
vpbroadcastb V0, <xmm1|eax|M>
vpbroadcastq V0K, <xmm1|rax|M>
vpmovsxbq V0K, <xmm1|M>
vpshufd V0, <V1|M>, #
vpermilpd V0K, <V1|M>, #
vpalignr V0, V1, <V2|M>, <3|8>
vshufpd V0K, V1, <V2|M>, #
vpermq W0K, <<W1|M>, #|W1, <W2|M>>
vpermd W0, W1, <W2|M>
vshufi64x2 W0K, W1, <W2|M>, #
<vbroadcasti64x2 W0K|vbroadcasti64x4 zmm0K>, M
vextracti64x2 <xmm0K|M>, W1, #
vextracti64x4 <ymm0K|M>, zmm1, #
<vinserti64x2 W0K, W1, <xmm2|M>|vinserti64x4 zmm0K, zmm1, <ymm2|M>>, #
"""
IFMA = """
<vpmadd52luq|vpmadd52huq> V0K, V1, <V1|V2|M|B>
vpclmulqdq V0, V1, <V2|M>, <0|1|16|17>
vgf2p8affineqb V0, V1, <V2|M>, <0|#>
"""
# The samples, their prefixes, the registers' sizes, and the CPU's flags that they need.
SETS = {
    "general": (GENERAL, [""], "x", {"avx2", "bmi2", "adx"}),
    "vex": (VEX, [""], "xy", {"avx2", "pclmulqdq"}),
    "evex": (EVEX, ["{evex} "], "xyz", {"avx512vl", "avx512dq", "avx512bw"}),
    "ifma": (IFMA, ["", "{evex} "], "xyz", {"avx512vl", "avx512ifma", "vpclmulqdq", "gfni"}),
}
# These only move the stack or order things; test_safety.py has them.
CONTROL = {"nop", "endbr64", "ret", "jne", "push", "pop", "leave", "stmxcsr", "ldmxcsr", "lfence"}

VECTORS = [f"zmm{n}[{i}]" for n in range(4) for i in range(8)]
CELLS = [*(Public("cells", 8 * i) for i in range(8)), *VECTORS, "rax", "rcx", "rdx", "k1"]
FLAGS = 8 * len(CELLS)  # their offset


def alternatives(text):
    if not (inner := re.search(r"<([^<>]*)>", text)):
        return {text}
    options = (text[: inner.start()] + x + text[inner.end() :] for x in inner[1].split("|"))
    return set().union(*map(alternatives, options))


def samples(kind, rng):
    templates, prefixes, sizes, _ = SETS[kind]
    lines = set()
    for template, size, prefix in itertools.product(templates.split("\n")[1:-1], sizes, prefixes):
        if "W" in template and size == "x":
            continue
        template = re.sub("[VW]", f"{size}mm", template).replace("K", "<|{k1}|{k1}{z}>")
        template = template.replace("B", f"M{{1to{2 << 'xyz'.index(size)}}}").replace("M", "[rdi]")
        template = template.replace("#", f"<{'|'.join(map(str, rng.sample(range(256), 2)))}>")
        lines |= {prefix * line.startswith("v") + line for line in alternatives(template)}
    return sorted(lines)


def harness(lines, is_wide):
    """A routine for each line, 32 bytes apart, that loads all the cells and stores them again."""
    move, prefix = ("vmovdqu64", "zmm") if is_wide else ("vmovdqu", "ymm")
    pairs = [(move, f"{prefix}{n}", 64 + 64 * n) for n in range(4)]
    pairs += [("mov", name, 8 * CELLS.index(name)) for name in ("rax", "rcx", "rdx")]
    pairs += [("kmovq", "k1", 8 * CELLS.index("k1"))] * is_wide
    loads = [f"{op} {name}, [rdi + {at}]" for op, name, at in pairs]
    stores = [f"{op} [rdi + {at}], {name}" for op, name, at in pairs]
    parts = [*(f"call load\n{line}\njmp near store\nalign 32" for line in lines), "load:", *loads]
    parts += [f"push qword [rdi + {FLAGS}]", "popfq", "ret", "store:", "pushfq"]
    return "\n".join([*parts, f"pop qword [rdi + {FLAGS}]", *stores, "vzeroupper", "ret"])


def predict(encoding, cells):
    """The machine after the instruction. Its cells are unknowns, unless that is refused."""
    for is_symbolic in True, False:
        Term.made.clear()
        cpu = X86([InPlace("cells", 64)], None)
        for cell, value in cells.items():
            bits = 1 if cell in ("cf", "of") else 64
            cpu.cells[cell] = terms.leaf("input", cell, bits) if is_symbolic else value
        cpu.cells["steady"], cpu.check_aligned = 1, lambda operand: None
        try:
            cpu.run(X86.decode(encoding + b"\xc3", 0)[:1])
            return cpu, is_symbolic
        except Refusal:
            if not is_symbolic:
                raise


def disagreements(kind, nasm, rng, trials):
    if not SETS[kind][3] <= set(Path("/proc/cpuinfo").read_text().split()):
        pytest.skip(f"this CPU cannot check the prover's {kind} instructions")
    lines, is_wide = samples(kind, rng), kind in ("evex", "ifma")
    code = nasm(harness(lines, is_wide))
    program = Executable(code)
    words = (ctypes.c_uint64 * (len(CELLS) + 1)).from_buffer(mmap.mmap(-1, 4096))  # aligned
    compared = [c for c in CELLS if is_wide or not re.fullmatch(r"k1|zmm.\[[4-7]\]", str(c))]
    for i, line in enumerate(lines):
        after_call, is_symbolic = code[32 * i + 5 : 32 * i + 32], False
        encoding = after_call[: iced.Decoder(64, after_call).decode().len]
        for _ in range(trials):
            cells = {cell: awkward_word(rng) for cell in CELLS}
            cf, zf, of = (rng.getrandbits(1) for _ in range(3))
            words[:] = [*cells.values(), cf | zf << 6 | of << 11]
            program.call(32 * i, ctypes.addressof(words))
            cells |= {"cf": cf, "of": of, "nonzero": 1 - zf}
            if not is_symbolic:
                cpu, is_symbolic = predict(encoding, cells)
            real = dict(zip(CELLS, words))
            real |= {"cf": words[-1] & 1, "of": words[-1] >> 11 & 1, "nonzero": ~words[-1] >> 6 & 1}
            for cell in [*compared, "cf", "of", "nonzero"]:
                value = value_of(cpu.cells[cell], cells)
                if value is None and cell not in CELLS:
                    continue
                if real[cell] != (value != 0 if cell == "nonzero" else value):
                    yield f"{line}: {cell}"


@pytest.mark.parametrize("trials", [3, pytest.param(40, marks=pytest.mark.full)])
@pytest.mark.parametrize("kind", SETS)
def test_meanings_are_the_cpus(kind, trials, nasm, rng):
    assert sorted(set(disagreements(kind, nasm, rng, trials))) == []


def test_a_wrong_meaning_is_noticed(nasm, rng, monkeypatch):
    monkeypatch.setitem(MEANINGS, "vpandn", MEANINGS["vpand"])
    assert next(disagreements("vex", nasm, rng, 1)).startswith("vpandn")


def test_a_secret_index_finds_the_square_that_a_known_one_does():
    Term.made.clear()
    squares, index = [int(f"{n:b}", 4) for n in range(16)], terms.leaf("input", "index", 8)
    entry = look_up(squares, index)
    assert all(value_of(entry, {"index": n}) == look_up(squares, n) for n in range(256))
    with pytest.raises(Refusal, match="only the table of squares"):
        look_up([*squares[:15], 0], index)


def test_a_secret_octet_has_the_image_that_a_known_one_does(rng):
    Term.made.clear()
    octet = terms.leaf("input", "octet", 8)
    for factor, shift in itertools.product([1, 0x12A0, rng.getrandbits(22)], [0, 8, 14, 24]):
        images = [factor << 2 * bit >> shift & 0xFF for bit in range(8)]
        rows = (sum((x >> i & 1) << j for j, x in enumerate(images)) for i in range(8))
        matrix = int.from_bytes(bytes(rows), "big")
        image = map_octet(matrix, octet)
        assert all(value_of(image, {"octet": n}) == map_octet(matrix, n) for n in range(256))
    with pytest.raises(Refusal, match="multiple of the square"):
        map_octet(0x0102040810204080, octet)  # the identity


def test_every_meaning_and_every_encoding_in_use_has_a_sample(library, nasm, rng):
    if library.architecture is not X86:
        pytest.skip("the library is not for x86-64")
    lines = [line for kind in SETS for line in samples(kind, rng)]
    sampled = list(iced.Decoder(64, nasm("\n".join(lines))))
    assert {MNEMONICS[raw.mnemonic] for raw in sampled} == MEANINGS.keys() - CONTROL
    codes = {raw.code for raw in sampled}
    unsampled = {
        raw.code: str(raw)
        for name in filter(contract_of, library.assembly)
        for raw in iced.Decoder(64, library.contents(name))
        if raw.code not in codes and MNEMONICS[raw.mnemonic] not in {*CONTROL, "jmp"}
    }
    assert list(unsampled.values()) == []
