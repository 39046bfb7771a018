"""Gives terms their values, and runs routines on the CPU."""

import ctypes
import mmap
from copy import copy
from functools import lru_cache
from itertools import repeat

from proof import terms
from proof.contract import Buffer, Exact, Input, MaskOutput, Masks, Output
from proof.fields import Polynomial
from proof.terms import Public, Term

EDGES = [2**bits + step for bits in (0, 8, 31, 32, 51, 52, 63, 64) for step in (-1, 0, 1)]


def awkward_word(rng, limit=terms.WORD):
    edge = min(rng.choice(EDGES), limit)
    return rng.choice([edge, limit - edge, limit, rng.randint(0, limit), rng.randint(0, limit)])


def value_of(value, leaves):
    """`leaves` has the inputs' values and the secret bits, by name. None stands for junk."""
    known = {}
    for term in terms.cone([value]):
        args = [known.get(arg, arg) for arg in term.args]
        if term.op == "choice":
            known[term] = args[0] if leaves[term.name] else args[1]
        elif term.op in terms.MEANINGS:
            known[term] = None if None in args else terms.MEANINGS[term.op](*args)
        else:
            known[term] = leaves.get(term.name)
        assert known[term] is None or term.width >= terms.SIGNED or known[term] >> term.width == 0
    return known[value] if isinstance(value, Term) else value


class Executable:
    """Bytes in memory that may be run."""

    def __init__(self, code):
        access = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
        self.pages = mmap.mmap(-1, len(code), mmap.MAP_PRIVATE, access)
        self.pages.write(code)
        self.start = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))

    def call(self, offset, *arguments):
        ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * len(arguments))(self.start + offset)(*arguments)


def patched(library, address, data):
    mutant, offset = copy(library), library.file_offset(address, len(data))
    mutant.image = library.image[:offset] + data + library.image[offset + len(data) :]
    return mutant


class Arguments:
    """Awkward inputs for a contract. It is also the Case that they make."""

    def __init__(self, contract, rng, count):
        self.contract, self.lane, self.arrays, self.starts, self.words = contract, 0, {}, {}, []
        for argument in contract.arguments:
            is_buffer = isinstance(argument, Buffer)
            self.words.append(self._fill(argument, rng, count) if is_buffer else count)

    def _fill(self, buffer, rng, count):
        start, end = (Public.of(x).at(0, count) for x in (buffer.start, buffer.end))
        if isinstance(buffer, Masks):
            masks = rng.choices([0, 0xFF], k=end - start)
            copied = [masks[i // buffer.copies] for i in range(end - start)]
            array = (ctypes.c_uint8 * len(copied))(*copied)
        else:
            limits = buffer.limits if isinstance(buffer, Input) else [terms.WORD]
            words = [awkward_word(rng, limits[i % len(limits)]) for i in range(end // 8)]
            array = (ctypes.c_uint64 * len(words))(*words)
        self.arrays[buffer.name], self.starts[buffer.name] = array, start
        return ctypes.addressof(array) - start

    def bit(self, buffer, offset):
        return self.arrays[buffer][offset - self.starts[buffer]] != 0

    def number(self, place):
        constant = self.contract.field.constant
        return sum(weight * constant(self.arrays[b][at // 8]) for b, at, weight in place)

    def digits(self, buffer):
        """Its words, or the bits of its masks."""
        data = bytes(self.arrays[buffer.name])
        if isinstance(buffer, Masks | MaskOutput):
            bits = {bytes([0xFF * bit] * buffer.copies): bit for bit in (0, 1)}
            starts = range(0, len(data), buffer.copies)
            return [bits.get(data[i : i + buffer.copies], 2) for i in starts]
        return [int.from_bytes(data[i : i + 8], "little") for i in buffer.offsets]

    def integer(self, buffer):
        size = 1 if isinstance(buffer, Masks | MaskOutput) else 64
        return sum(digit << size * i for i, digit in enumerate(self.digits(buffer)))

    def element(self, place):
        return Polynomial.of(self.contract.field, self.number(place))

    def abbreviated(self, elements):
        return elements

    def are_allowed(self, contract):
        def starts(lane):
            self.lane = lane
            return contract.start(self) is not None

        return all(map(starts, range(contract.lanes)))


def as_points(elements, sizes):
    """Each run of elements, divided by its first that is not 0: a contract promises no more."""
    points, rest = [], list(elements)
    for size in repeat(sizes) if isinstance(sizes, int) else sizes:
        if not size or not rest:
            break
        point, rest = rest[:size], rest[size:]
        unit = next((x for x in point if not x.is_zero()), 1)
        points += [x / unit for x in point]
    return points + rest


@lru_cache(2)
def loaded(library):
    """Assembly needs no relocation, so it runs as it is."""
    image = bytearray(max(each.p_vaddr + each.p_filesz for each in library.segments))
    for each in library.segments:
        contents = library.image[each.p_offset :][: each.p_filesz]
        image[each.p_vaddr : each.p_vaddr + each.p_filesz] = contents
    return Executable(bytes(image))


def exact_results(library, name, contract, rng, trials):
    """For awkward inputs: each output from the CPU, and what an Exact contract says of it."""
    for _ in range(trials):
        count = rng.choice(sorted(contract.counts))
        arguments, fixed = Arguments(contract, rng, count), contract.arguments_at(count)
        read = (a for a in fixed if isinstance(a, Input | Masks | int))
        inputs = [a if isinstance(a, int) else arguments.integer(a) for a in read]
        if contract.assumes(*inputs):
            loaded(library).call(library.symbols[name][0], *arguments.words)
            outputs, results = [a for a in fixed if isinstance(a, Output)], contract.result(*inputs)
            for output, result in zip(outputs, results if len(outputs) > 1 else [results]):
                yield (
                    (arguments.digits if isinstance(result, list) else arguments.integer)(output),
                    result,
                )


def results_on_the_cpu(library, name, contract, rng, count=3):
    """The routine's points for awkward inputs; or its outputs, if its contract is Exact."""
    if isinstance(contract, Exact):
        return [found for found, _ in exact_results(library, name, contract, rng, 3)]
    while not (arguments := Arguments(contract, rng, count)).are_allowed(contract):
        pass
    loaded(library).call(library.symbols[name][0], *arguments.words)
    return [
        as_points(map(arguments.number, contract.result(lane)), contract.point_size)
        for lane in range(contract.lanes)
    ]
