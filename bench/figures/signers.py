"""Ed25519 in real programs: Node, PyJWT, and the DNSSEC tools of BIND and ldns."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path

from .comparison import DROPIN, STOCK, Setting, Times, execute, require_served

SCRIPTS = Path(__file__).resolve().parents[1] / "programs"
SIGN, VERIFY = "Ed25519 sign", "Ed25519 verify"
SCRIPT_SECONDS = 0.1  # for each operation, in each process
ZONE = "example.org"
NAMES = 2000  # each has an address and an NSEC record, and so two signatures


def _in_turns(setting: Setting, once: Callable[[Path], tuple[float, float]]) -> Times:
    """The best of each contender's times for signing and for verifying."""
    deadline = time.monotonic() + setting.seconds
    stock: list[tuple[float, float]] = []
    ours: list[tuple[float, float]] = []
    while not ours or time.monotonic() < deadline:
        stock.append(once(STOCK))
        ours.append(once(setting.confs / DROPIN))
    return {
        work: (min(times[i] for times in stock), min(times[i] for times in ours))
        for i, work in enumerate(("signing", "verifying"))
    }


def _script(setting: Setting, interpreter: str, script: str) -> Times:
    def once(conf: Path) -> tuple[float, float]:
        outcome = execute(setting, conf, interpreter, SCRIPTS / script, SCRIPT_SECONDS)
        require_served(script, conf, outcome.trace, SIGN, VERIFY)
        signing, verifying = map(float, outcome.output.split())
        return signing, verifying

    return _in_turns(setting, once)


def node(setting: Setting) -> Times:
    return _script(setting, "node", "node.js")


def pyjwt(setting: Setting) -> Times:
    return _script(setting, "python3", "tokens.py")


def _zone_tools(setting: Setting, keygen: str, signer: str, verifier: str) -> Times:
    """The whole commands' CPU time for each signature. {key} stands for the key's file."""
    records = [f"$ORIGIN {ZONE}.", "$TTL 3600", "@ SOA ns admin 1 7200 3600 1209600 3600"]
    records += ["@ NS ns", "ns A 192.0.2.1", *(f"host{i} A 192.0.2.2" for i in range(NAMES))]
    (setting.folder / "zone").write_text("\n".join(records) + "\n")
    key = execute(setting, STOCK, *keygen.split(), ZONE).output.strip()

    def cost(conf: Path, command: str, operation: str) -> float:
        outcome = execute(setting, conf, *command.format(key=key).split())
        require_served(command.split()[0], conf, outcome.trace, operation)
        return outcome.cpu_seconds / (2 * NAMES)

    return _in_turns(setting, lambda conf: (cost(conf, signer, SIGN), cost(conf, verifier, VERIFY)))


def bind(setting: Setting) -> Times:
    # -z lets one key sign everything, and -P leaves verifying to the next command.
    return _zone_tools(
        setting,
        "dnssec-keygen -q -a ED25519 -f KSK",
        f"dnssec-signzone -q -n 1 -S -z -P -o {ZONE} zone",
        f"dnssec-verify -q -z -o {ZONE} zone.signed",
    )


def ldns(setting: Setting) -> Times:
    return _zone_tools(
        setting,
        "ldns-keygen -a ED25519 -k",
        "ldns-signzone zone {key}",
        "ldns-verify-zone zone.signed",
    )
