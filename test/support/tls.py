"""s_server and s_client on loopback."""

from __future__ import annotations

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .build import BUILD
from .commands import STOCK, OpenSSL, Result, environment

LOOPBACK = "127.0.0.1"


def self_signed(directory: Path) -> tuple[Path, Path]:
    """A P-256 certificate for localhost, and its key."""
    certificate, key = directory / "localhost.crt", directory / "localhost.key"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=localhost"
    names = f"subjectAltName=DNS:localhost,IP:{LOOPBACK}"
    OpenSSL(STOCK)(*request.split(), "-addext", names, "-out", certificate, "-keyout", key)
    return certificate, key


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    log: Path
    port: int = 0

    @property
    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def wait_for(self, pattern: str, seconds: float = 60) -> re.Match[str]:
        deadline = time.monotonic() + seconds
        while True:
            running = self.process.poll() is None
            if match := re.search(pattern, self.output):
                return match
            assert running and time.monotonic() < deadline, f"no {pattern} in:\n{self.output}"
            time.sleep(0.005)

    def connect(
        self, openssl: OpenSSL, *arguments: object, stdin: bytes = b"", check: bool = True
    ) -> Result:
        address = f"{LOOPBACK}:{self.port}"
        return openssl("s_client", "-connect", address, *arguments, stdin=stdin, check=check)


@contextmanager
def s_server(openssl: OpenSSL, *arguments: object) -> Iterator[Server]:
    """A server on a free port. -quiet would hide the port, so do not pass it."""
    command = [openssl.program or BUILD.openssl, "s_server", "-accept", f"{LOOPBACK}:0", *arguments]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            [str(word) for word in command],
            env=environment(openssl.conf, openssl.env),
            cwd=openssl.cwd,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=subprocess.STDOUT,
        ) as process,
    ):
        server = Server(process, Path(log.name))
        try:
            server.port = int(server.wait_for(r"ACCEPT \S+:(\d+)\n")[1])
            yield server
            assert process.poll() in (None, 0), f"s_server died:\n{server.output}"
        finally:
            process.kill()
