"""Every modulus that modular.h is used with. As a program, writes them to a C header."""

import sys
from pathlib import Path

from generator import c_text, rows, table

FIELDS = {g.field.name: g.field.size for g in table.GROUPS if isinstance(g.field, rows.Prime)}
MODULI = FIELDS | {f"order-{scheme.group.name}": scheme.group.order for scheme in table.SIGNATURES}

if __name__ == "__main__":
    body = ",\n".join(map(c_text.modulus, MODULI.values()))
    Path(sys.argv[1]).write_text(f"static const modulus moduli[] = {{\n{body}}};\n")
