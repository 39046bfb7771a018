"""kummer.h through ctypes, one kernel at a time, with the same methods as the model."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from functools import cache
from itertools import count, takewhile
from typing import Any

import pytest

from generator import table
from model import Refused, Status
from model.eddsa import shake256
from model.signatures import Hash, sha512, shake128

from .build import BUILD

ROWS = {row.name: row for row in table.GROUPS + table.SIGNATURES + table.EDDSA}
HASHES = {b"SHA512": sha512, b"SHAKE128": shake128, b"SHAKE256": shake256}
UNTOUCHED = b"\xa5"
MARGIN = 67  # odd, so that no output is aligned


@cache
def probe() -> ctypes.CDLL:
    library = ctypes.CDLL(str(BUILD.program("kernels", "probe.so")))
    returns: dict[Any, str] = {
        c_void_p: "kummer_find kummer_algorithm_at probe_isolate",
        c_char_p: "kummer_name kummer_hash_name kummer_backend_name kummer_status_text "
        "probe_kernel_name probe_kernel_backend probe_operation_name",
        c_size_t: "kummer_private_size kummer_public_size kummer_signature_size kummer_hash_size "
        "probe_stack_use",
        c_bool: "probe_kernel_has probe_kernel_runs_here",
    }
    for kind, names in returns.items():
        for name in names.split():
            getattr(library, name).restype = kind
    return library


def hidden(name: str, returns: Any = None) -> Any:
    """A function that the library does not export, and probe.c reveals."""
    return CFUNCTYPE(returns).in_dll(probe(), f"probe_{name}")


def outcome(function: Callable[..., Any], *arguments: object) -> Any:
    """The result, or the status of a refusal."""
    try:
        return function(*arguments)
    except Refused as refusal:
        return refusal.status


class Output:
    """A buffer that notices writes beyond its ends, and any write by a call that fails."""

    def __init__(self, size: int) -> None:
        self.buffer = ctypes.create_string_buffer(UNTOUCHED * (size + 2 * MARGIN))
        self._as_parameter_ = ctypes.byref(self.buffer, MARGIN)

    def read(self) -> bytes:
        raw = self.buffer.raw[:-1]
        assert raw[:MARGIN] == raw[-MARGIN:] == UNTOUCHED * MARGIN, "wrote beyond the output"
        return raw[MARGIN:-MARGIN]

    def result(self, status: int) -> bytes:
        return _result(self.read(), status)


def _result(data: bytes, status: int) -> bytes:
    if status != Status.OK:
        assert not data.strip(UNTOUCHED), f"wrote output, then gave {Status(status).name}"
        raise Refused(Status(status))
    return data


class Span(ctypes.Structure):
    _fields_ = [("bytes", c_void_p), ("size", c_size_t)]

    def __init__(self, data: bytes) -> None:
        self.data = data
        super().__init__(ctypes.cast(c_char_p(data or None), c_void_p), len(data))


class Domain(ctypes.Structure):
    _fields_ = [("context", Span), ("prehashed", c_int)]

    def __init__(self, context: bytes, prehashed: bool = False) -> None:
        self.data = context
        super().__init__(Span(context), prehashed)


class SignedMessage(ctypes.Structure):
    _fields_ = [("key", c_void_p), ("signature", Span), ("message", Span)]


Digest = CFUNCTYPE(c_int, c_void_p, c_void_p, POINTER(Span), c_size_t)


def _callback(function: Hash) -> Any:
    """A kummer_hash, which fails where `function` returns no bytes."""

    def digest(_context: int, out: int, parts: Sequence[Span], size: int) -> bool:
        value = function(b"".join(ctypes.string_at(p.bytes, p.size) for p in parts[:size]))
        ctypes.memmove(out, value, len(value))
        return bool(value)

    return (Digest * 2)(Digest(digest))  # the context is NULL


class Algorithm:
    """With `kernel`, an index, every call goes to that kernel, or else to the portable one."""

    def __init__(self, name: str, kernel: int | None = None) -> None:
        self.name, self.c, self.row = name, probe(), ROWS[name]
        self.listed = c_void_p(self.c.kummer_find(name.encode()))
        self.kernel = c_size_t(kernel or 0)
        self.isolated = c_void_p(self.c.probe_isolate(self.listed, self.kernel))
        self.handle = self.listed if kernel is None else self.isolated
        self.private_size: int = self.c.kummer_private_size(self.handle)
        self.public_size: int = self.c.kummer_public_size(self.handle)
        self.signature_size: int = self.c.kummer_signature_size(self.handle)
        self.hash = HASHES.get(self.c.kummer_hash_name(self.handle), shake128)

    @property
    def label(self) -> str:
        return self.c.probe_kernel_name(self.isolated).decode()

    @property
    def backend(self) -> str:
        return self.c.probe_kernel_backend(self.isolated).decode()

    @property
    def runs_here(self) -> bool:
        return self.c.probe_kernel_runs_here(self.isolated)

    def has(self, operation: str) -> bool:
        return self.c.probe_kernel_has(self.isolated, operation.encode())

    def _call(self, function: Any, size: int, *inputs: object) -> bytes:
        output = Output(size)
        return output.result(function(self.handle, output, *inputs))

    def public(self, private: bytes, hash: Hash | None = None) -> bytes:
        if self.signature_size:
            start = ctypes.sizeof(c_void_p)
            return self.signing_key(private, hash).raw[start : start + self.public_size]
        return self._call(self.c.kummer_public_key, self.public_size, private)

    def shared(self, private: bytes, peer: bytes) -> bytes:
        return self._call(self.c.kummer_shared_secret, self.public_size, private, peer)

    def respond(self, private: bytes, peer: bytes) -> tuple[bytes, bytes]:
        """The public key and the shared secret."""
        public, secret = Output(self.public_size), Output(self.public_size)
        status = hidden("kummer_respond", c_int)(self.handle, public, secret, private, peer)
        return public.result(status), secret.result(status)

    def check_peer(self, peer: bytes) -> None:
        _result(b"", self.c.kummer_check_peer_vartime(self.handle, peer))

    def check_encoding(self, peer: bytes) -> None:
        _result(b"", hidden("kummer_check_encoding_vartime", c_int)(self.handle, peer))

    def batch(self, privates: list[bytes], peers: list[bytes] | None = None) -> list[object]:
        """The outcome of each public key or, with `peers`, of each shared secret."""
        size, items = self.public_size, len(privates)
        output, statuses = Output(size * items), (c_int * (items + 1))(*[-1] * (items + 1))
        common = self.handle, output, statuses, b"".join(privates)
        if peers is None:
            overall = self.c.kummer_public_key_batch(*common, c_size_t(items))
        else:
            overall = self.c.kummer_shared_secret_batch(*common, b"".join(peers), c_size_t(items))
        assert statuses[items] == -1, "wrote beyond the statuses"
        assert overall == next(filter(None, statuses[:items]), Status.OK)
        data = output.read()
        return [
            outcome(_result, data[i * size : (i + 1) * size], statuses[i]) for i in range(items)
        ]

    def _prepare(self, kind: str, function: Any, *inputs: object) -> Any:
        size = c_size_t.in_dll(self.c, f"probe_{kind}_key_size").value
        key = ctypes.create_string_buffer(UNTOUCHED * size, size)
        status = function(key, self.handle, *inputs)
        _result(key.raw, status)
        return key

    def signing_key(self, private: bytes, hash: Hash | None = None) -> Any:
        callback = _callback(hash or self.hash)
        return self._prepare("signing", self.c.kummer_signing_key_init, private, callback)

    def verifying_key(self, public: bytes) -> Any:
        return self._prepare("verifying", self.c.kummer_verifying_key_init_vartime, public)

    def adopt(self, key: Any) -> Any:
        """A copy of a prepared key, whose calls go where this object's do."""
        raw = bytes(self.handle) + key.raw[ctypes.sizeof(c_void_p) :]
        return ctypes.create_string_buffer(raw, len(raw))

    def sign(
        self, private: bytes, message: bytes, hash: Hash | None = None, domain: Domain | None = None
    ) -> bytes:
        key, output = self.signing_key(private, hash), Output(self.signature_size)
        function = self.c.kummer_sign_in_domain if domain else self.c.kummer_sign
        rest = *([ctypes.byref(domain)] if domain else []), _callback(hash or self.hash)
        return output.result(function(key, output, Span(message), *rest))

    def verify_batch(
        self, items: Sequence[tuple[Any, bytes, bytes]], hash: Hash | None = None
    ) -> list[Status]:
        """Each item is a prepared key or None, a message and a signature."""
        size = len(items)
        rows = [SignedMessage(k and ctypes.addressof(k), Span(s), Span(m)) for k, m, s in items]
        array, statuses = (SignedMessage * size)(*rows), (c_int * (size + 1))(*[-1] * (size + 1))
        overall = self.c.kummer_verify_batch_vartime(
            self.handle, statuses, array, c_size_t(size), _callback(hash or self.hash)
        )
        assert statuses[size] == -1, "wrote beyond the statuses"
        assert overall == next(filter(None, statuses[:size]), Status.OK)
        return [Status(status) for status in statuses[:size]]

    def verify(
        self,
        public: bytes,
        message: bytes,
        signature: bytes,
        hash: Hash | None = None,
        domain: Domain | None = None,
    ) -> bool:
        key = outcome(self.verifying_key, public)
        if isinstance(key, Status):
            return False
        c = self.c
        function = c.kummer_verify_in_domain_vartime if domain else c.kummer_verify_vartime
        rest = *([ctypes.byref(domain)] if domain else []), _callback(hash or self.hash)
        status = function(key, Span(signature), Span(message), *rest)
        if status not in (Status.OK, Status.BAD_SIGNATURE):
            raise Refused(Status(status))
        return status == Status.OK

    def multiply(self, scalar: bytes, point: bytes) -> bytes:
        return self._call(self.c.kummer_point_multiply, 2 * self.public_size, scalar, point)

    def to_key(self, point: bytes) -> bytes:
        return self._call(self.c.kummer_point_to_key, self.public_size, point)

    def from_key(self, coordinate: bytes, odd: int) -> bytes:
        return self._call(self.c.kummer_point_from_key, 2 * self.public_size, coordinate, odd)


@cache
def kernels_of(name: str) -> list[tuple[str, Algorithm]]:
    kernels = takewhile(lambda kernel: kernel.isolated, (Algorithm(name, i) for i in count()))
    return [(kernel.label, kernel) for kernel in kernels]


def each_kernel(
    names: Iterable[str], *operations: str, skip_portable: bool = False
) -> pytest.MarkDecorator:
    """Runs a test with `kernel` set to each kernel that has any of kernel.h's `operations`."""
    parameters = []
    for name in names:
        for label, kernel in kernels_of(name)[skip_portable:]:
            if any(map(kernel.has, operations)):
                level = kernel.backend
                skip = pytest.mark.skipif(not kernel.runs_here, reason=f"no {level} backend here")
                words = [name, label] if level in label else [name, level, label]
                parameters.append(pytest.param(kernel, marks=skip, id="-".join(words)))
    return pytest.mark.parametrize("kernel", parameters)
