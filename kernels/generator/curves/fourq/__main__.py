"""Writes FourQ's C, or its assembly."""

from __future__ import annotations

import sys
from pathlib import Path

from ...targets import architectures, c
from . import stages as routines

if __name__ == "__main__":
    if len(sys.argv) > 2:
        tuned = {"x86": routines.x86, "aarch64": routines.aarch64}[sys.argv[2]]
        architectures.write(sys.argv[1], "fourq", sys.argv[2], tuned())
    else:
        functions = [c.function(program) for program, _ in routines.portable()]
        includes = '#include "formulas.h"\n#include "portable.h"\n'
        Path(sys.argv[1], "fourq_portable.c").write_text("\n".join([includes, *functions]))
