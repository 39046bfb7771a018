"""Calls to kummer.h's functions on unknown bytes, and what must hold when each returns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

from model.eddsa import EdDSA

from ..refusal import Refusal
from . import integers, logic, specification
from .arguments import number_at
from .integers import Number
from .logic import FALSE, Bit
from .machine import STACK_BYTES, STACK_TOP, Byte, Choice, Machine, Value, public, split
from .outside import CONTEXT, MESSAGE_SPAN, Hash
from .specification import Domain, Success

HEAP, APART = 0x1000_0000_0000, 1 << 20  # where the caller's buffers lie
HASH = 0x5000_0000_0000
SIGNING_KEY_BYTES, PUBLIC_KEY_OFFSET = 256, 8  # of a kummer_signing_key
PREHASH_BYTES, MESSAGE_BYTES = 64, 1000
# The plain one, the longest context, and prehashes with none and with the shortest.
DOMAINS = [
    Domain(public("context", size), is_prehashed)
    for size, is_prehashed in ((0, False), (255, False), (0, True), (1, True))
]


@dataclass
class Output:
    address: int
    before: Sequence[Byte]


@dataclass
class Item:
    """A single call, or an item of a batch."""

    outputs: Sequence[Output]
    claim: Callable[..., None]  # of a Success, and the outputs as numbers
    status: int | None = None  # its address, if it is not what the call returns


class Caller:
    """`model` is the group or the scheme, and `algorithm` the library's pointer to it."""

    def __init__(self, machine: Machine, model: Any, algorithm: int) -> None:
        self.machine, self.model, self.algorithm = machine, model, algorithm
        self.hash = Hash(0)

    def buffer(self, data: Sequence[Byte], is_writable: bool, alignment: int = 1) -> int:
        """It is aligned no better than it must be."""
        address = HEAP + APART * len(self.machine.buffers) + alignment
        self.machine.buffers.append((range(address, address + len(data)), is_writable))
        self.machine.cells.update(enumerate(data, address))
        return address

    def inputs(self, size: int, count: int = 1) -> tuple[int, list[Number]]:
        bits = [logic.unknowns(8 * size) for _ in range(count)]
        data = [each[i : i + 8] for each in bits for i in range(0, 8 * size, 8)]
        return self.buffer(data, False), list(map(integers.from_bits, bits))

    def output(self, size: int, over: int | None = None, alignment: int = 1) -> Output:
        """A buffer of its own, or one that starts where an input does."""
        if over is None:
            return Output(self.buffer(data := public("output", size), True, alignment), data)
        self.machine.buffers.append((range(over, over + size), True))
        return Output(over, self.machine.load(over, size))

    def call(self, function: str, arguments: Sequence[Value], items: Sequence[Item]) -> None:
        """Afterwards, only the inputs for which it returned KUMMER_OK remain."""
        self.machine.enter(self.machine.library.function(f"kummer_{function}"), arguments)
        self.machine.finish()
        machine = self.machine
        returned = split(machine.cells[machine.result_register], 4)
        statuses = [machine.load(x.status, 4) if x.status else returned for x in items]
        successes = [self._is_ok(status) for status in statuses]
        self._check_secrecy(successes, [*returned, *(byte for each in statuses for byte in each)])
        is_ok = self._is_ok(returned)
        for item, success in zip(items, successes):
            if not logic.implies(is_ok, success):
                raise Refusal("it may return KUMMER_OK although an item was refused")
            self._check_item(item, success)
        if is_ok == FALSE:
            raise Refusal("it never returns KUMMER_OK")
        self.machine = machine.under(is_ok)
        machine.revealed.clear()

    def _is_ok(self, status: Sequence[Byte]) -> Bit:
        @cache
        def is_zero(byte: Byte) -> Bit:
            if isinstance(byte, Choice):
                return logic.choose(byte.condition, is_zero(byte.if_set), is_zero(byte.if_clear))
            if not isinstance(byte, int):
                raise Refusal("a status may be junk, or hold a secret")
            return int(byte == 0)

        return reduce(logic.both, map(is_zero, status), self.machine.path)

    def _check_secrecy(self, successes: Sequence[Bit], statuses: Sequence[Byte]) -> None:
        """A verdict may be revealed if some item succeeds for only one of its values."""
        machine = self.machine

        def is_told(verdict: Bit) -> bool:
            return any(x != FALSE and logic.decided(x, verdict) is not None for x in successes)

        @cache
        def is_public(byte: Byte) -> bool:
            if isinstance(byte, Choice):
                is_known = byte.condition in machine.revealed or is_told(byte.condition)
                return is_known and is_public(byte.if_set) and is_public(byte.if_clear)
            return isinstance(byte, int | str)

        for verdict, address in machine.revealed.items():
            if not is_told(verdict):
                claim = "constant time: it reveals what its status does not"
                raise Refusal(claim, machine.where(address))
        if not all(map(is_public, statuses)):
            raise Refusal("constant time: a status may hold a secret")
        for cell, value in machine.cells.items():
            if isinstance(cell, str) and not all(map(is_public, split(value, 64))):
                raise Refusal(f"residue: a secret may be left in {cell}")
            if isinstance(cell, int) and cell >= STACK_TOP - STACK_BYTES and not is_public(value):
                depth = machine.stack_top - cell
                raise Refusal(f"residue: a secret may be left {depth} bytes down the stack")

    def _check_item(self, item: Item, success: Bit) -> None:
        succeeded, failed = self.machine.under(success), self.machine.under(logic.negate(success))
        for output in item.outputs if failed.path != FALSE else ():
            after = failed.load(output.address, len(output.before))
            if not all(_is_always(x, y, failed.path) for x, y in zip(after, output.before)):
                raise Refusal("it may write its output although it fails")
        numbers = [number_at(succeeded, x.address, len(x.before)) for x in item.outputs]
        item.claim(Success(success, self.hash.digest), *numbers)

    # ---- The operations. `variant` is a batch's count, or which input the output lies over. ----

    def public_key(self, variant: int) -> None:
        group = self.model
        key, (private,) = self.inputs(group.private_size)
        out = self.output(group.public_size, key if variant % 2 else None)
        item = Item([out], lambda success, found: success.public_key(group, found, private))
        self.call("public_key", [self.algorithm, out.address, key], [item])

    def shared_secret(self, variant: int) -> None:
        group = self.model
        key, (private,) = self.inputs(group.private_size)
        peer, (point,) = self.inputs(group.public_size)
        out = self.output(group.public_size, (None, key, peer)[variant % 3])
        item = Item(
            [out], lambda success, found: success.shared_secret(group, found, private, point)
        )
        self.call("shared_secret", [self.algorithm, out.address, key, peer], [item])

    def respond(self, variant: int) -> None:
        group = self.model
        key, (private,) = self.inputs(group.private_size)
        peer, (point,) = self.inputs(group.public_size)
        outs = [self.output(group.public_size) for _ in range(2)]

        def claim(success: Success, public_key: Number, secret: Number) -> None:
            success.public_key(group, public_key, private)
            success.shared_secret(group, secret, private, point)

        arguments = [self.algorithm, *(out.address for out in outs), key, peer]
        self.call("respond", arguments, [Item(outs, claim)])

    def _batch(self, function: str, count: int, *inputs: tuple[int, list[Number]]) -> None:
        group, size = self.model, self.model.public_size
        addresses, columns = zip(*inputs)
        out, statuses = self.output(size * count), self.output(4 * count, alignment=4).address

        def item(i: int) -> Item:
            def claim(success: Success, found: Number) -> None:
                getattr(success, function)(group, found, *(column[i] for column in columns))

            own = Output(out.address + size * i, out.before[size * i :][:size])
            return Item([own], claim, statuses + 4 * i)

        arguments = [self.algorithm, out.address, statuses, *addresses, count]
        self.call(f"{function}_batch", arguments, list(map(item, range(count))))

    def public_key_batch(self, variant: int) -> None:
        self._batch("public_key", variant, self.inputs(self.model.private_size, variant))

    def shared_secret_batch(self, variant: int) -> None:
        keys = self.inputs(self.model.private_size, variant)
        self._batch("shared_secret", variant, keys, self.inputs(self.model.public_size, variant))

    def sign_in_domain(self, variant: int) -> None:
        self.sign(variant, DOMAINS[variant if isinstance(self.model, EdDSA) else 0])

    def sign(self, variant: int, domain: Domain | None = None) -> None:
        """kummer_signing_key_init(), and then a signature with that key."""
        scheme = self.model
        private_size, public_size, signature_size, self.hash.size = specification.sizes(scheme)
        self.machine.outside[HASH] = self.hash
        hash_ = self.buffer([*split(HASH, 8), *CONTEXT], False, 8)
        seed, (private,) = self.inputs(private_size)
        key, public_keys = self.output(SIGNING_KEY_BYTES, alignment=8), []

        def is_key(success: Success, found: Number) -> None:
            public_keys.append((found >> 8 * PUBLIC_KEY_OFFSET) % 256**public_size)
            success.verifying_key(scheme, public_keys[0], private)

        self.call(
            "signing_key_init", [key.address, self.algorithm, seed, hash_], [Item([key], is_key)]
        )
        self.machine.buffers = [(span, False) for span, _ in self.machine.buffers]
        out = self.output(signature_size)

        def is_signature(success: Success, found: Number) -> None:
            success.signature(scheme, found, private, public_keys[0], domain or Domain())

        given = [self._domain(domain)] if domain else []
        arguments = [key.address, out.address, *self.hash.message, *given, hash_]
        self.call("sign" + "_in_domain" * len(given), arguments, [Item([out], is_signature)])

    def _domain(self, domain: Domain) -> int:
        """A kummer_domain. Unless it is plain, the message's size is compared, so must be known."""
        if any(domain):
            size = PREHASH_BYTES if domain.is_prehashed else MESSAGE_BYTES
            self.hash.message = MESSAGE_SPAN[0], tuple(split(size, 8))
        context = self.buffer(domain.context, False), len(domain.context)
        fields = (*split(context[0], 8), *split(context[1], 8), *split(domain.is_prehashed, 4))
        return self.buffer([*fields, *public("padding", 4)], False, 8)


def _is_always(byte: Byte, wanted: Byte, path: Bit) -> bool:
    if not isinstance(byte, Choice):
        return byte is not None and byte == wanted
    cases = (byte.condition, byte.if_set), (logic.negate(byte.condition), byte.if_clear)
    paths = ((logic.both(path, condition), value) for condition, value in cases)
    return all(each == FALSE or _is_always(value, wanted, each) for each, value in paths)
