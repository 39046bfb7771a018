"""Limbs on one 32-bit multiplier, for a target that can also run whole products in pairs."""

from __future__ import annotations

from ..ir.program import Lanes
from ..ir.values import Product
from .field import Element
from .limbs import Columns
from .multipliers import Vector32, WholeProducts

KARATSUBA_FROM = 12  # limbs


class Tagged(Vector32):
    """Notes each product in its block. The arithmetic is right however they are then paired."""

    scales_uncarried = False

    def product(self, a: Element, b: Element) -> Columns:
        """A multiplier that adds for nothing leaves Karatsuba less to gain."""
        return (Vector32 if self.n >= KARATSUBA_FROM else WholeProducts).product(self, a, b)

    def _noted(self, product: Product) -> Element:
        self.ir.blocks[-1].products.append(product)
        return list(product.result)

    def mul(self, a: Element, b: Element) -> Element:
        a, b = self.carry(a), self.carry(b)
        return self._noted(Product("M", a, b, super().mul(a, b)))

    def square(self, a: Element) -> Element:
        a = self.carry(a)
        return self._noted(Product("S", a, a, super().square(a)))

    def scale(self, a: Element, factor: int | Lanes) -> Element:
        a = self.carry(a)
        return self._noted(Product("K", a, [], super().scale(a, factor)))
