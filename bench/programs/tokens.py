"""Prints the seconds that PyJWT takes to issue one EdDSA token and to check one, at best."""

# It runs on the system's Python, whose packages the linters do not see.
# mypy: disable-error-code="import-not-found"
import sys
import time
from collections.abc import Callable

import jwt
from cryptography.hazmat.primitives import serialization as files
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

made = Ed25519PrivateKey.generate()
pem = made.private_bytes(files.Encoding.PEM, files.PrivateFormat.PKCS8, files.NoEncryption())
private_key = files.load_pem_private_key(pem, None)  # programs load their keys from files
public_key = private_key.public_key()
claims = [{"sub": f"user{number}", "exp": int(time.time()) + 3600} for number in range(16)]
tokens = [jwt.encode(each, private_key, "EdDSA") for each in claims]


def best(whole_round: Callable[[], object]) -> float:
    deadline = time.perf_counter() + float(sys.argv[1])
    rounds: list[float] = []
    while not rounds or time.perf_counter() < deadline:
        start = time.perf_counter()
        whole_round()
        rounds.append(time.perf_counter() - start)
    return min(rounds) / len(claims)


print(
    best(lambda: [jwt.encode(each, private_key, "EdDSA") for each in claims]),
    best(lambda: [jwt.decode(token, public_key, ["EdDSA"]) for token in tokens]),
)
