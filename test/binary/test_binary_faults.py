"""Planted faults are caught: in inverses and roots by their checks, in bitslicing by the prover."""

import ctypes
from copy import deepcopy

import pytest

from model import GROUPS, Status, octets
from proof.command import verdict
from proof.library import Library
from proof.machines import portable
from support.build import BUILD
from support.kernels import Algorithm, outcome


def with_wrong_matrix(name, squarings, folder, cleared=256 * 32):
    """The algorithm, in a copy of the library whose matrix starts with so many bytes of zeros."""
    path = BUILD.program("kernels", "probe.so")
    library, image = Library.open(path), bytearray(path.read_bytes())
    at = library.file_offset(*library.symbols[f"kummer_gf251_frobenius{squarings}"])
    image[at : at + cleared] = bytes(cleared)
    (folder / "faulty.so").write_bytes(image)
    algorithm = Algorithm(name)
    algorithm.c = ctypes.CDLL(str(folder / "faulty.so"))
    algorithm.c.kummer_find.restype = ctypes.c_void_p
    algorithm.handle = ctypes.c_void_p(algorithm.c.kummer_find(name.encode()))
    return algorithm


@pytest.mark.parametrize("squarings", [25, 125])
@pytest.mark.parametrize("name", ["BKL251", "BEd251"])
def test_a_wrong_inverse_is_a_fault(name, squarings, rng, tmp_path):
    faulty, key = with_wrong_matrix(name, squarings, tmp_path), rng.randbytes(32)
    peer = octets(GROUPS[name].base, 32)
    found = [outcome(faulty.public, key), outcome(faulty.shared, key, peer)]
    found += faulty.batch([key] * 5) + faulty.batch([key] * 5, [peer] * 5)
    assert found == [Status.FAULT] * 12


def test_a_wrong_half_trace_is_a_fault(rng, tmp_path):
    """Only the images of 1 and t are wrong. So a few inverses are right, but hardly any root."""
    faulty, sound = with_wrong_matrix("BKL251", 25, tmp_path, cleared=16), Algorithm("BKL251")
    for key in (octets(rng.getrandbits(251), 32) for _ in range(300)):
        assert outcome(faulty.from_key, key, 0) in (Status.FAULT, outcome(sound.from_key, key, 0))


@pytest.mark.parametrize("name", ["add_product", "add_0x2387", "swap", "butterfly8"])
@pytest.mark.parametrize("change", ["or", "and"])
def test_the_prover_refuses_a_wrong_bitsliced_stage(name, change, rng, monkeypatch):
    name, library = f"kummer_slices_{name}_portable", Library.open(BUILD.library)
    program = deepcopy(portable.programs([name])[name])
    assert verdict(library, name) is None
    sums = [entry for entry in program["blocks"][0]["code"] if entry["op"] == "xor"]
    rng.choice(sums)["op"] = change
    monkeypatch.setitem(portable.programs([]), name, program)
    assert verdict(library, name)
