"""libcrypto in a process of its own: see bridge.c.

An argument is a number, None, bytes, a string, or a bytearray that the function may write to.
"""

import ctypes
import struct
import subprocess
import tempfile

from support.build import BUILD
from support.commands import environment

NUMBER, INPUT, OUTPUT = range(3)
INTEGER, TEXT, OCTETS = 1, 4, 5
UNWRITTEN = 0xA5


class Refusal(Exception):
    """Its text is OpenSSL's queue of errors."""


def word(value=0):
    """A size_t or a pointer, for a function to read and write."""
    return bytearray(struct.pack("N", value))


def value_of(output):
    return struct.unpack("N", output)[0]


def blank(size):
    return bytearray([UNWRITTEN]) * size


def _pack(argument):
    if isinstance(argument, str):
        argument = argument.encode() + b"\0"
    if isinstance(argument, bytes | bytearray):
        kind = OUTPUT if isinstance(argument, bytearray) else INPUT
        return struct.pack("NN", kind, len(argument)) + argument
    return struct.pack("NN", NUMBER, (argument or 0) % 2**64)


class Bridge:
    def __init__(self, conf, env=None):
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._owned = []
        self.process = subprocess.Popen(
            BUILD.program("provider", "bridge"),
            env=environment(conf, env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self._log, self.process:
            self.release()
            self.process.stdin.close()
            assert self.process.wait() == 0, self.log

    @property
    def log(self):
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def call(self, name, *arguments):
        request = _pack(name)[8:] + word(len(arguments)) + b"".join(map(_pack, arguments))
        self.process.stdin.write(request)
        self.process.stdin.flush()
        result = self.process.stdout.read(8)
        assert result, f"libcrypto died in {name}:\n{self.log}"
        for output in arguments:
            if isinstance(output, bytearray):
                output[:] = self.process.stdout.read(len(output))
        return value_of(result)

    def status(self, name, *arguments):
        return ctypes.c_int(self.call(name, *arguments)).value

    def do(self, name, *arguments):
        if self.status(name, *arguments) <= 0:
            raise Refusal(f"{name}: {self.errors()}")

    def new(self, name, *arguments, free):
        """What `name` returns, until release()."""
        if not (address := self.call(name, *arguments)):
            raise Refusal(f"{name}: {self.errors()}")
        return self.own(address, free)

    def own(self, address, free):
        self._owned.append((free, address))
        return address

    def release(self):
        while self._owned:
            self.call(*self._owned.pop())
        self.call("ERR_clear_error")

    def keep(self, data):
        """A copy that lasts until release(), for a function that holds on to its argument."""
        if data is None:
            return None
        data = data.encode() if isinstance(data, str) else data
        return self.new("CRYPTO_memdup", data + b"\0", len(data) + 1, free="CRYPTO_free")

    def pointer_to(self, data):
        return word(self.keep(data))

    def read(self, address, size):
        data = bytearray(size)
        self.call("memmove", data, address, size)
        return bytes(data)

    def string(self, address):
        return self.read(address, self.call("strlen", address)).decode()

    def sink(self):
        return self.new("BIO_new", self.call("BIO_s_mem"), free="BIO_free")

    def drain(self, sink):
        data = bytearray(16384)
        return bytes(data[: max(0, self.status("BIO_read", sink, data, len(data)))])

    def errors(self):
        sink = self.sink()
        self.call("ERR_print_errors", sink)
        return self.drain(sink).decode(errors="replace")

    def params(self, values):
        """An array of OSSL_PARAM. An underscore in a name stands for a hyphen."""
        array = b""
        for name, value in values.items():
            if isinstance(value, int):
                kind, data = INTEGER, struct.pack("i", value)
            else:
                kind, data = (TEXT, value.encode()) if isinstance(value, str) else (OCTETS, value)
            address = self.keep(data + name.replace("_", "-").encode().rjust(len(name) + 1, b"\0"))
            array += struct.pack("PIPNN", address + len(data) + 1, kind, address, len(data), 0)
        return array + bytes(struct.calcsize("PIPNN"))

    def param_names(self, array):
        size, names = struct.calcsize("PIPNN"), set()
        while array and (name := value_of(self.read(array, 8))):
            names.add(self.string(name))
            array += size
        return names
