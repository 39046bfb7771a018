"""Mutants of the sources: which files, which edits, and which tests must notice.

These are for what the proofs do not cover: the hand-written C, and the rules of the IR's bounds.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from support.build import ROOT


@dataclass(frozen=True)
class Rule:
    """Every match of `pattern`, one at a time."""

    pattern: str
    replacement: str


@dataclass(frozen=True)
class Part:
    """A piece of the build. Paths are within kernels/ and test/."""

    files: str  # globs
    rules: tuple[Rule, ...]
    tests: str
    choice: str = ""
    compiled: str = ""  # the C that a change reaches
    checking: bool = False  # whether `compiled` asserts its invariants


@dataclass(frozen=True)
class Mutant:
    part: Part
    file: str
    line: int
    edited_line: str
    source: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.edited_line}"


# The assertions, and their helpers: constant-time code returns masks, never a bool.
INVARIANTS = re.compile(r"INVARIANT\(.*?\);|^(static|INLINE) bool .*?^}", re.DOTALL | re.MULTILINE)

HIGH_HALF = Rule(r"(?<=[\w)] )>> (32|63|64|127)\b", r"* 0 >> \1")
SHIFTED_CARRY = Rule(r"\b(\w+) >>= \w+;", r"\1 = 0;")
MASK = Rule(r" & (FP_PRIME|LIMB_MASK)\b", "")
CANONICAL = Rule(r"= fp_canonical\(|= gf251_canonical\(", "= (")
MODULAR_RULES = (
    HIGH_HALF,
    Rule(r" [-+] (carry|borrow|top)\b", ""),
    Rule(r" & ~carry", ""),
    Rule(r"ct_select\(too_small", "ct_select(UINT64_MAX"),
    Rule(r" & negative", " & 0"),
)
DIVISION_RULES = (
    HIGH_HALF,
    SHIFTED_CARRY,
    MASK,
    Rule(r"GROWTH \*", "0 *"),
    Rule(r" \+ (half|low_half)", ""),
)
FOURQ_RULES = HIGH_HALF, MASK, CANONICAL, Rule(r"(?<=return )fp_fold\(", "(")
BINARY_RULES = CANONICAL, Rule(r"(?<=\] )\^= (?=\(uint64_t\)word_times|excess)", "^= 0 & ")
BOUND_RULES = (
    Rule(r"raise BoundError\(", "str("),
    Rule(r"(?<=\b[ab])\.high\b", ".low"),
    Rule(r"top >> bits == 0", "top >> bits <= 1"),
    Rule(r"top <= mask", "top <= 2 * mask + 1"),
    Rule(r"max\(most\) == 0", "max(most) <= 1"),
)

EXCHANGE = (
    "kernels/test_exchange_vectors.py kernels/test_exchange_model.py "
    "kernels/test_awkward_exchanges.py"
)
FOURQ = "fourq/test_fourq_arithmetic.py fourq/test_fourq_validation.py"
PARTS = {
    "modular": Part(
        "modular.c words.h", MODULAR_RULES, "kernels/test_modular.py", compiled="modular.c"
    ),
    "divide": Part(
        "divide.c", DIVISION_RULES, "kernels/test_modular.py", "divide", compiled="divide.c"
    ),
    "limbs_to_words": Part(
        "prime/multiply.c",
        (HIGH_HALF, SHIFTED_CARRY),
        EXCHANGE,
        "X25519 or KL5211",
        compiled="prime/multiply.c",
    ),
    "fourq_c": Part(
        "fourq/field.h",
        FOURQ_RULES,
        f"{FOURQ} kernels/test_exchange_model.py",
        "FourQ-portable",
        compiled="fourq/encoding.c fourq/exchange.c",
    ),
    "binary_c": Part(
        "binary/field.h",
        BINARY_RULES,
        "binary/test_binary_field.py kernels/test_exchange_vectors.py",
        "BEd251-portable",
        compiled="binary/exchange.c ../test/binary/probe.c",
    ),
    "bounds": Part(
        "generator/ir/recorder.py generator/ir/arithmetic.py generator/ir/moves.py",
        BOUND_RULES,
        "generator/test_bounds.py",
    ),
}


def control(part: Part) -> Mutant:
    """No edit at all."""
    file = mutants(part)[0].file
    return Mutant(part, file, 0, "", (ROOT / "kernels" / file).read_text())


def _matches(part: Part, rule: Rule) -> list[Mutant]:
    found, kernels = [], ROOT / "kernels"
    for path in sorted(path for glob in part.files.split() for path in kernels.glob(glob)):
        file, text = str(path.relative_to(kernels)), path.read_text()
        # Only the checking build runs an invariant, and test_invariants.py sees to those.
        unused = [match.span() for match in INVARIANTS.finditer(text)]
        for match in re.finditer(rule.pattern, text):
            source = text[: match.start()] + match.expand(rule.replacement) + text[match.end() :]
            line = text.count("\n", 0, match.start())
            edited = source.splitlines()[line].strip()
            if not edited.startswith(("/*", "* ", '"""', "#")) and not any(
                start <= match.start() < end for start, end in unused
            ):
                found.append(Mutant(part, file, line + 1, edited, source))
    return found


def mutants(part: Part) -> list[Mutant]:
    """A rule that matches nothing is an error: the code has moved on, and is no longer guarded."""
    for glob in part.files.split():
        assert any((ROOT / "kernels").glob(glob)), f"no file matches {glob}"
    found = []
    for rule in part.rules:
        matches = _matches(part, rule)
        assert matches, f"the rule {rule.pattern} matches nothing in {part.files}"
        found += matches
    return found
