"""Writes fourq_mulx.asm: the products and walks of the backend in fourq/mulx.c."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .words import CALLEE_SAVED, Code, Number, memory


class Element(NamedTuple):
    re: Number
    im: Number


def element(address: str) -> Element:
    return Element(memory(address), memory(f"{address} + 16"))


def mul_part(code: Code, a: Element, b: Element, part: int) -> Number:
    """The real (0) or imaginary (1) part of a b: two products and one reduction."""
    first = code.product(a.im, b.re) if part else code.product(-a.im, b.im)
    return code.reduce(code.product(a.re, b[part], onto=first))


def square_part(code: Code, a: Element, part: int) -> Number:
    if part:
        return code.mul(code.twice(a.re), a.im)
    return code.mul(code.plus(a.re, a.im), code.sub(a.re, a.im))


def mul(code: Code, r: Element, a: Element, b: Element) -> None:
    """r must not overlap a or b."""
    for part in range(2):
        code.store(r[part], mul_part(code, a, b, part))


def butterfly(code: Code, total: Number, difference: Number, a: Number, b: Number) -> None:
    a = code.own(a)
    code.store(total, code.add(code.copy(a), b, keep=True))
    code.store(difference, code.sub(a, b))


# A walk keeps its point at rdi. Its frame has the entry that it looked up, then these.
X_ABOVE, X_BELOW, Y_ABOVE, Y_BELOW = (element(f"rdi + {32 * i}") for i in range(4))
SUM, DIFFERENCE, PRODUCT, SCALE, X, Y, Z, T, U, V = (element(f"rsp + {32 * i}") for i in range(10))
WALK_FRAME = 10 * 32 + 16


def add_entry(code: Code, scaled: bool) -> None:
    """extend() and add_points() of formulas.h. X and Y hold y + x and y - x."""
    for part in range(2):
        code.store(U[part], mul_part(code, Y_ABOVE, X_BELOW, part))
        butterfly(code, X[part], Y[part], U[part], mul_part(code, X_ABOVE, Y_BELOW, part))
    mul(code, T, X_ABOVE, Y_ABOVE)
    mul(code, Z, X_BELOW, Y_BELOW)
    mul(code, U, X, SUM)
    for part in range(2):
        differences = mul_part(code, Y, DIFFERENCE, part)
        butterfly(code, Y_ABOVE[part], X_ABOVE[part], U[part], differences)
    if scaled:
        mul(code, V, Z, SCALE)
    for part in range(2):
        products = mul_part(code, T, PRODUCT, part)
        butterfly(code, X_BELOW[part], Y_BELOW[part], (V if scaled else Z)[part], products)


def double(code: Code) -> None:
    """project() and double_point() of formulas.h."""
    mul(code, Y, Y_ABOVE, X_BELOW)
    for part in range(2):
        x = mul_part(code, X_ABOVE, Y_BELOW, part)
        code.store(T[part], code.add(Y[part], x, keep=True))
        code.store(X[part], x)
    mul(code, Z, X_BELOW, Y_BELOW)
    for part in range(2):
        code.store(U[part], square_part(code, Y, part))
    for part in range(2):
        butterfly(code, Y_ABOVE[part], X_BELOW[part], U[part], square_part(code, X, part))
    for part in range(2):
        code.store(X_ABOVE[part], code.sub(square_part(code, T, part), Y_ABOVE[part]))
    for part in range(2):
        doubled = code.fold(code.twice(square_part(code, Z, part)))
        code.store(Y_BELOW[part], code.sub(doubled, X_BELOW[part]))


def walk(code: Code, scaled: bool) -> None:
    end, doublings = (f"qword [rsp + {WALK_FRAME - offset}]" for offset in (16, 8))
    code.emit("STORE_NEUTRAL rdi", f"EACH_STEP {4 if scaled else 3}, {end}")
    code.emit(*(f"vmovdqa [rsp + {32 * i}], ymm{i}" for i in range(4 if scaled else 3)))
    add_entry(code, scaled)
    code.emit(f"EACH_DOUBLING {doublings}")
    double(code)
    code.emit(f"END_STEPS {doublings}, {end}", "vzeroupper")


def on_arguments(code: Code, part_of: Callable[[int], Number]) -> None:
    """Writes to rdi only when both parts are known, as the output may alias an input."""
    waiting, result = memory("rsp"), element("rdi")
    code.store(waiting, part_of(0))
    code.store(result.im, part_of(1))
    code.store(result.re, waiting)


def third_argument(code: Code) -> str:
    register = code.take()
    code.emit(f"mov {register}, rdx")
    return register


def element_mul(code: Code) -> None:
    b = element(third_argument(code))
    on_arguments(code, lambda part: mul_part(code, element("rsi"), b, part))


def element_square(code: Code) -> None:
    on_arguments(code, lambda part: square_part(code, element("rsi"), part))


def on_parts(code: Code, operation: Callable[[Number, Number], Number]) -> None:
    for r, a, b in zip(element("rdi"), element("rsi"), element("rdx"), strict=True):
        code.store(r, operation(a, b))


def base_mul(code: Code) -> None:
    code.store(memory("rdi"), code.mul(memory("rsi"), memory(third_argument(code))))


def base_square_times(code: Code) -> None:
    value = code.copy(memory("rsi"))
    code.emit("mov rsi, rdx", ".again:")
    assert code.square(value) == value
    code.emit("dec rsi", "jnz .again")
    code.store(memory("rdi"), value)


FUNCTIONS: dict[str, tuple[int, Callable[[Code], None]]] = {
    "add": (0, lambda code: on_parts(code, code.add)),
    "sub": (0, lambda code: on_parts(code, code.sub)),
    "mul": (16, element_mul),
    "square": (16, element_square),
    "base_mul": (0, base_mul),
    "base_square_times": (0, base_square_times),
    "walk": (WALK_FRAME, lambda code: walk(code, True)),
    "walk_affine": (WALK_FRAME, lambda code: walk(code, False)),
}


def source() -> str:
    lines = ['%include "walk.inc"']
    for name, (frame, write) in FUNCTIONS.items():
        code = Code()
        write(code)
        saved = "".join(f", {register}" for register in CALLEE_SAVED if register in code.used)
        lines += [f"FUNCTION kummer_fourq_mulx_{name}, {frame}{saved}", *code.lines, "END_FUNCTION"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(sys.argv[1], "fourq_mulx.asm").write_text(source())
