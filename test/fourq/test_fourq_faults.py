"""Inverses and roots check themselves: with their powers broken, the library only refuses."""

import ctypes
import platform

import pytest

from fourq_support import CURVE
from model import Status
from proof.library import Library
from support.build import BUILD


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it plants an x86-64 jump")
def test_a_wrong_power_gives_nothing(tmp_path, rng):
    library = Library.open(BUILD.library)
    image = bytearray(library.image)
    for name, (start, _) in library.symbols.items():
        if name in ("kummer_fourq_power_step_portable", "kummer_fourq_power_step_mulx"):
            product, _ = library.symbols[name.replace("power_step", "real_mul")]
            at = library.file_offset(start, 5)
            image[at : at + 5] = b"\xe9" + (product - start - 5).to_bytes(4, "little", signed=True)
    (path := tmp_path / "broken.so").write_bytes(image)
    broken = ctypes.CDLL(str(path))
    broken.kummer_find.restype = ctypes.c_void_p
    group, private = ctypes.c_void_p(broken.kummer_find(b"FourQ")), rng.randbytes(32)
    output, peer = ctypes.create_string_buffer(32), CURVE.public(private)
    assert broken.kummer_public_key(group, output, private) == Status.FAULT
    assert broken.kummer_shared_secret(group, output, private, peer) == Status.NOT_ON_CURVE
    assert output.raw == bytes(32)
