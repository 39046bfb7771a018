"""Starts Debian's nginx on loopback, from the recipe, and measures its handshakes."""

from __future__ import annotations

import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from . import servers

PROGRAM = servers.find("nginx")
STOCK = Path(os.devnull)
ROUND = 20  # connections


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


def _environment(conf: Path) -> dict[str, str]:
    return {**os.environ, **servers.libraries(), "OPENSSL_CONF": str(conf)}


def _configuration(build: Path, port: int, groups: str, settings: str) -> str:
    server = (build / "conf" / "recipes" / "nginx.conf").read_text().replace(":8443", f":{port}")
    if groups:
        server = re.sub("ssl_ecdh_curve .*;", f"ssl_ecdh_curve {groups};", server)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path temp;\n" for kind in kinds)
    return (
        f"daemon off; pid nginx.pid; error_log stderr; {settings}\nevents {{}}\n"
        f"http {{\naccess_log off; keepalive_timeout 0; ssl_session_tickets off;\n{paths}{server}}}"
    )


@contextmanager
def serve(
    build: Path, conf: Path, certificate: Path, key: Path, groups: str = "", settings: str = ""
) -> Iterator[Nginx]:
    """nginx under the OpenSSL configuration `conf`; `groups` replaces the recipe's list."""
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        port = reserved.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(certificate, folder / "localhost.crt")
        shutil.copy(key, folder / "localhost.key")
        (folder / "nginx.conf").write_text(_configuration(build, port, groups, settings))
        command = [str(PROGRAM), "-e", "stderr", "-p", name, "-c", "nginx.conf"]
        with subprocess.Popen(command, env=_environment(conf)) as process:
            try:
                # nginx writes this file once it listens.
                while not (folder / "nginx.pid").exists():
                    if process.poll() is not None:
                        raise RuntimeError(f"nginx did not start under {conf}")
                    time.sleep(0.005)
                yield Nginx(process, port)
            finally:
                process.terminate()


def obstacle(openssl: str) -> str:
    """Why nginx cannot be measured with a module built for this OpenSSL, if it cannot."""
    if not PROGRAM or not shutil.which("curl"):
        return "is left out: it needs nginx and curl"
    about = subprocess.run([PROGRAM, "-V"], env=_environment(STOCK), capture_output=True, text=True)
    if f"OpenSSL {openssl} " not in about.stderr:
        return f"is left out: it does not run on OpenSSL {openssl}"
    return ""


def _rate(server: Nginx, client_conf: Path, group: str, certificate: Path) -> float:
    """Connections for each second of nginx's own CPU time, so the client's speed plays no part."""
    command = ["curl", "-q", "-sS", "--noproxy", "*", "--no-sessionid", "--curves", group]
    command += ["--cacert", str(certificate), f"{server.url}[1-{ROUND}]"]
    before = server.cpu_seconds
    if subprocess.run(command, env=_environment(client_conf), stdout=subprocess.DEVNULL).returncode:
        raise RuntimeError(f"curl did not reach nginx over {group}")
    return ROUND / (server.cpu_seconds - before)


def against_the_first(turns: list[list[float]]) -> list[float]:
    """Each server's time as a multiple of the first's, from the rates of turns that all took.

    A round is too long to be undisturbed, so a server's best one is luck. Neighbours in time
    are disturbed alike.
    """
    return [median(turn[0] / turn[i] for turn in turns) for i in range(len(turns[0]))]


def measure(build: Path, confs: Path, seconds: float) -> dict[str, Any]:
    """In the form of kummer-bench's answer. The unit is OpenSSL alone, with X25519."""
    tls, dropin = confs / "kummer-tls.cnf", confs / "kummer-dropin.cnf"
    cases = [("X25519", STOCK), ("X25519", dropin), ("KL2519", tls)]
    cases += [("X448", STOCK), ("X448", dropin)]
    turns: list[list[float]] = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        certificate, key = folder / "certificate.pem", folder / "key.pem"
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=x"
        request += " -addext subjectAltName=IP:127.0.0.1 -out certificate.pem -keyout key.pem"
        subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
        running = [
            stack.enter_context(serve(build, conf, certificate, key, group, "master_process off;"))
            for group, conf in cases
        ]
        deadline = time.monotonic() + seconds
        while not turns or time.monotonic() < deadline:
            pairs = zip(running, cases, strict=True)
            turns.append([_rate(server, tls, group, certificate) for server, (group, _) in pairs])
    unit = median(turn[0] for turn in turns)
    rows = [
        {
            "algorithm": group,
            "operation": "connection",
            "code": "openssl" if conf == STOCK else conf.name,
            "per_second": unit / u,
            "u": u,
            "share": 0,
        }
        for (group, conf), u in zip(cases, against_the_first(turns), strict=True)
    ]
    return {"results": rows}
