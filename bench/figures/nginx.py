"""Starts nginx on loopback, from the recipe."""

from __future__ import annotations

import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from . import servers
from .comparison import environment

PROGRAM = servers.find("nginx")


@dataclass(frozen=True)
class Nginx:
    process: subprocess.Popen[bytes]
    port: int

    @property
    def url(self) -> str:
        return f"https://127.0.0.1:{self.port}/"

    @property
    def cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e9


def _configuration(build: Path, port: int, groups: str, settings: str, http: str) -> str:
    server = (build / "conf" / "recipes" / "nginx.conf").read_text().replace(":8443", f":{port}")
    if groups:
        server = re.sub("ssl_ecdh_curve .*;", f"ssl_ecdh_curve {groups};", server)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path temp;\n" for kind in kinds)
    return (
        f"daemon off; pid nginx.pid; error_log stderr; {settings}\nevents {{}}\n"
        f"http {{\naccess_log off; keepalive_timeout 0; ssl_session_tickets off; {http}\n"
        f"{paths}{server}}}"
    )


@contextmanager
def serve(
    build: Path,
    conf: Path,
    certificate: Path,
    key: Path,
    groups: str = "",
    settings: str = "",
    *,
    http: str = "",
    program: str | None = PROGRAM,
    trace: IO[str] | None = None,
) -> Iterator[Nginx]:
    """nginx under the OpenSSL configuration `conf`; `groups` replaces the recipe's list.

    `settings` go at the top of its file, and `http` in that block. `trace` takes the provider's.
    """
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(certificate, folder / "localhost.crt")
        shutil.copy(key, folder / "localhost.key")
        (folder / "nginx.conf").write_text(_configuration(build, port, groups, settings, http))
        command = [str(program), "-e", "stderr", "-p", name, "-c", "nginx.conf"]
        variables = environment(conf) | ({"KUMMER_TRACE": "1"} if trace else {})
        with subprocess.Popen(command, env=variables, stderr=trace) as process:
            try:
                # nginx writes this file once it listens.
                while not (folder / "nginx.pid").exists():
                    if process.poll() is not None:
                        raise RuntimeError(f"nginx did not start under {conf}")
                    time.sleep(0.005)
                yield Nginx(process, port)
            finally:
                process.terminate()
