"""Every set of features that kernels/cpu.h allows a CPU to have."""

from __future__ import annotations

import re
from pathlib import Path

HEADER = Path(__file__).resolve().parents[3] / "kernels/cpu.h"
BITS = {name: 1 << int(n) for name, n in re.findall(r"CPU_(\w+) = 1 << (\d+)", HEADER.read_text())}

# Each feature, after the one that it extends. A CPU may have any traits, even opposite ones.
EXTENDS = {
    "EM_X86_64": {
        "BMI": "",
        "AVX2": "BMI",
        "PCLMUL": "AVX2",
        "VPCLMUL": "PCLMUL",
        **dict.fromkeys(["SLOW_VPCLMUL", "FAST_VPCLMUL"], "VPCLMUL"),
        "AVX512": "AVX2",
        "IFMA": "AVX512",
        **dict.fromkeys(["GFNI", "SPLITS_ZMM", "WIDE_IFMA", "THREE_PORTS"], "IFMA"),
    },
    "EM_AARCH64": {
        "DIT": "",
        "NEON": "",
        **dict.fromkeys(["PMULL", "SLOW_MULTIPLIER", "FAST_MULTIPLIER"], "NEON"),
    },
}
# These decide which registers there are to wipe, and whether DIT is set, whatever the kernel.
SEEN_BY_EVERY_CALL = frozenset(["AVX2", "AVX512", "DIT"])

Features = frozenset[str]


def every_cpu(architecture: str) -> list[Features]:
    """The first has no feature, and the last has all."""
    found: list[Features] = [frozenset()]
    for feature, base in EXTENDS[architecture].items():
        found += [cpu | {feature} for cpu in found if not base or base in cpu]
    return found


def as_number(features: Features) -> int:
    return sum(BITS[name] for name in features)
