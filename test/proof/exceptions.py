"""The assembly routines whose results are only tested, and why.

Where one has a contract all the same, its constant time and its use of memory are proved.
"""

from __future__ import annotations

from fnmatch import fnmatchcase

EXCEPTIONS = {
    "kummer_wipe_x86": "it computes nothing, and its job is to write outside its frame",
    "kummer_wipe_aarch64": "it computes nothing, and its job is to write outside its frame",
    **dict.fromkeys(
        (
            "kummer_*_safegcd*",
            "kummer_*_divsteps_*",
            "kummer_*_transform_*",
            "kummer_*_apply_sign*",
        ),
        "it is a step of a division, whose quotient is multiplied back and checked",
    ),
}


def reason_for(name: str) -> str | None:
    return next((why for pattern, why in EXCEPTIONS.items() if fnmatchcase(name, pattern)), None)
