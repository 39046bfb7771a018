"""Records what a release writes, as fixtures for this folder's tests.

With KUMMER_BUILD naming that release's build, and kernels/ and test/ on PYTHONPATH:

    python3 test/promises/record.py interface         on the oldest OpenSSL, whose recipes suit all
    python3 test/promises/record.py stored VERSION    on OpenSSL 4.0 or later, for CMS

The private keys are made here, and protect nothing.
"""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from pathlib import Path

from generator import table
from support.build import BUILD
from support.commands import OpenSSL, Result, run

HERE = Path(__file__).resolve().parent
RELEASE = HERE / "release"
PASSWORD = "pass:fixture"
BINDING = "-pkeyopt hexinfo:696e666f -pkeyopt hexaad:616164"
MESSAGE = b"stored by an earlier release"
# The configurations' stand-in for the folder that they were installed under.
PREFIX = "/PREFIX"
# Certificates and containers are kept for one group of each family, and for every scheme.
CERTIFIED = "KL2519", "KL5211", "M4698", "BKL251", "FourQ"
STANDARD = "X25519", "X448", "Ed25519", "Ed448"


def run_program(text: str, include: Path, work: Path) -> Result:
    """On the build's library, compiled against the header in `include`."""
    source, program = work / "program.c", work / "program"
    source.write_text(text)
    libraries = BUILD.library, BUILD.libcrypto
    search = [f"-Wl,-rpath,{library.parent}" for library in libraries]
    flags = "-Wall", "-Wextra", "-Werror", "-fstack-protector-all", f"-I{include}"
    headers = f"-I{BUILD.openssl_prefix}/include"
    run("cc", *flags, headers, source, *libraries, *search, "-o", program)
    return run(program)


def install(work: Path) -> tuple[Path, list[str]]:
    """Where the build is now installed, and each file's path under that."""
    run("cmake", "--install", BUILD.directory, "--prefix", work / "prefix")
    files = (path for path in (work / "prefix").rglob("*") if not path.is_dir())
    return work / "prefix", sorted(str(path.relative_to(work / "prefix")) for path in files)


def openssl_for(name: str, work: Path) -> OpenSSL:
    """Under a configuration that gives the algorithm to us."""
    return OpenSSL(BUILD.dropin_conf if name in STANDARD else BUILD.conf, work)


def record_key(work: Path, name: str) -> dict[str, str]:
    openssl = openssl_for(name, work)

    def text(command: str) -> str:
        return openssl(*command.split()).text

    def digits(command: str) -> str:
        return openssl(*command.split()).stdout.hex()

    (work / "message").write_bytes(MESSAGE)
    text(f"genpkey -algorithm {name} -out key")
    stored = {
        "private": (work / "key").read_text(),
        "public": text("pkey -in key -pubout"),
        "raw": run(BUILD.directory / "kummer-key", "-t", "hex", work / "key").text,
    }
    (work / "public").write_text(stored["public"])
    if name not in table.GROUP:
        stored["signature"] = digits("pkeyutl -sign -rawin -inkey key -in message")
        stored["certificate"] = text(f"req -x509 -key key -subj /CN={name} -days 36500")
        (work / "certificate").write_text(stored["certificate"])
        shutil.copy(work / "key", work / "issuer.key")
        shutil.copy(work / "certificate", work / "issuer")
    else:
        stored["secret"] = digits("pkeyutl -derive -inkey key -peerkey public")
    if name in table.GROUP and name not in STANDARD:
        stored["ciphertext"] = digits(
            f"pkeyutl -encrypt -pubin -inkey public -in message {BINDING}"
        )
    if name in CERTIFIED:
        request = openssl("req", "-new", "-key", "issuer.key", "-subj", f"/CN={name}").stdout
        issue = "x509 -req -CA issuer -CAkey issuer.key -force_pubkey public -days 36500"
        stored["certificate"] = openssl(*issue.split(), stdin=request).text
        (work / "certificate").write_text(stored["certificate"])
        stored["cms"] = text(
            "cms -encrypt -binary -aes-256-gcm -outform PEM -in message certificate"
        )
    if "certificate" in stored:
        stored["issuer"] = (work / "issuer").read_text()
        stored["encrypted"] = text(f"pkey -in key -aes256 -passout {PASSWORD}")
        stored["pkcs12"] = digits(f"pkcs12 -export -inkey key -in certificate -passout {PASSWORD}")
    return stored


def record_stored(version: str, work: Path) -> None:
    # The schemes come first, so that the last of them can certify the groups' keys.
    rows = table.EDDSA + table.SIGNATURES + table.GROUPS
    keys = {row.name: record_key(work, row.name) for row in rows}
    with (HERE / "stored" / f"{version}.json").open("x") as file:
        file.write(json.dumps(keys, indent=1) + "\n")


def record_interface(work: Path) -> None:
    prefix, paths = install(work)
    shutil.rmtree(RELEASE)
    RELEASE.mkdir()
    kept = (f"{path}\n" for path in paths if not path.startswith("share/doc/"))
    (RELEASE / "installed.txt").write_text("".join(kept))
    shutil.copy(prefix / "include" / "kummer.h", RELEASE)
    shared = prefix / "share" / "kummer"
    for file in *shared.glob("*.cnf"), *shared.glob("recipes/*groups.cnf"):
        (RELEASE / file.name).write_text(file.read_text().replace(str(prefix), PREFIX))
    (RELEASE / "help.txt").write_bytes(run(BUILD.directory / "kummer-key", "--help").stdout)
    output = run_program((HERE / "old_program.c").read_text(), RELEASE, work)
    (RELEASE / "output.txt").write_text(output.text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        match sys.argv[1:]:
            case ["interface"]:
                record_interface(Path(scratch))
            case ["stored", version]:
                record_stored(version, Path(scratch))
            case _:
                sys.exit(__doc__)
