"""`kummer gain`: what it times, what it accepts and how it judges. No test depends on a time."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest

import needs
from support.build import BUILD
from support.commands import STOCK, OpenSSL, environment, run

pytestmark = needs.provider_built

GAIN = needs.COMMAND, "gain", "--seconds=0"
X25519 = {"X25519 keygen", "X25519 derive"}
ED25519 = {"Ed25519 sign", "Ed25519 verify"}
FULL = pytest.mark.full
PASS_PHRASE = "correct horse"


def gain(*arguments: object, **how: Any) -> list[dict[str, Any]]:
    return json.loads(run(*GAIN, "--json", *arguments, **how).text)["results"]


def served(result: dict[str, Any]) -> set[str]:
    return {f"{line['algorithm']} {line['operation']}" for line in result["served"]}


def host_with(folder: Path, settings: str) -> Path:
    path = folder / "host.cnf"
    sections = "[init]\nssl_conf = ssl\n[ssl]\nsystem_default = tls\n[tls]"
    path.write_text(f"openssl_conf = init\n{sections}\n{settings}\n")
    return path


@pytest.fixture(scope="module")
def files(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An Ed448 root, an Ed25519 intermediate and a P-256 leaf, saved in many ways."""
    folder = tmp_path_factory.mktemp("credentials")
    openssl = OpenSSL(STOCK, folder)

    def issue(name: str, issuer: str, key: str, extension: str) -> str:
        signer = f"-CA {issuer}.crt -CAkey {issuer}.key" if issuer else ""
        request = f"req -x509 -newkey {key} -noenc -subj /CN={name} -addext {extension} {signer}"
        openssl(*request.split(), "-keyout", f"{name}.key", "-out", f"{name}.crt")
        return (folder / f"{name}.crt").read_text()

    p256 = "ec -pkeyopt ec_paramgen_curve:P-256"
    root = issue("root", "", "ed448", "basicConstraints=CA:true")
    middle = issue("middle", "root", "ed25519", "basicConstraints=CA:true")
    leaf = issue("leaf", "middle", p256, "extendedKeyUsage=serverAuth")
    issue("client", "middle", p256, "extendedKeyUsage=clientAuth")
    long = issue("long", "middle", p256, f"nsComment={'x' * 40000}")
    key = (folder / "leaf.key").read_text()
    locking = f"pass:{PASS_PHRASE}"
    openssl("pkey", "-in", "leaf.key", "-aes256", "-passout", locking, "-out", "locked.key")
    openssl("x509", "-in", "leaf.crt", "-outform", "der", "-out", "leaf.der")
    openssl("pkey", "-in", "leaf.key", "-outform", "der", "-out", "key.der")
    openssl("pkey", "-in", "leaf.key", "-pubout", "-out", "public.key")
    parameters = openssl("ecparam", "-name", "prime256v1").text
    untidy = f"\ufeff{root}Bag Attributes\n    name: é\n{middle}{parameters}{key}\n{leaf}"
    (folder / "untidy.pem").write_bytes(untidy.replace("\n", "\r\n").encode())
    (folder / "chain.pem").write_text(leaf + middle)
    (folder / "long.pem").write_text(long + middle)
    (folder / "cut.pem").write_text(leaf + middle[:200])
    (folder / "wide.pem").write_text(leaf, encoding="utf-16")
    (folder / "huge.pem").write_text(leaf * 3000)
    return folder


def test_by_default_it_tries_three_certificates_and_signs():
    result = run(*GAIN, "--json")
    results = json.loads(result.text)["results"]
    assert [(each["kind"], each["key"], served(each)) for each in results] == [
        ("handshake", "RSA-2048", X25519),
        ("handshake", "ECDSA-256", X25519),
        ("handshake", "Ed25519", X25519 | ED25519),
        ("signature", "Ed25519", ED25519),
    ]
    default = "X25519MLKEM768" if BUILD.openssl_version >= (3, 5) else "x25519"
    assert {(r["protocol"], r["group"]) for r in results[:3]} == {("TLSv1.3", default)}
    assert "[4/4] Ed25519 signatures ........." in result.stderr


@pytest.mark.parametrize(
    ("arguments", "verified"),
    [
        ("--cert untidy.pem", {"Ed25519 verify", "Ed448 verify"}),
        pytest.param("--cert leaf.der --key key.der", set(), marks=FULL),
        ("--cert chain.pem --key locked.key", {"Ed25519 verify"}),
        pytest.param("--cert long.pem --key long.key", {"Ed25519 verify"}, marks=FULL),
    ],
)
def test_the_client_checks_the_whole_chain_however_it_was_saved(arguments, verified, files):
    # In a session of its own there is no terminal, so the pass phrase comes from standard input.
    command = "setsid", "--wait", *GAIN, "--json", *arguments.split()
    result = run(*command, cwd=files, stdin=f"{PASS_PHRASE}\n".encode())
    handshake, _ = json.loads(result.text)["results"]
    assert (handshake["key"], served(handshake)) == ("ECDSA-256", X25519 | verified)
    assert result.stderr.count("pass phrase") == ("locked" in arguments)


@pytest.mark.parametrize(
    ("arguments", "typed", "message"),
    [
        ("-c chain.pem -k client.key", "", "client.key does not match any certificate in chain"),
        ("-c chain.pem", "", "chain.pem holds no private key"),
        ("-c chain.pem -k public.key", "", "public.key holds no private key"),
        ("-c leaf.key -k chain.pem", "", "leaf.key holds no certificate"),
        ("-c chain.pem -k locked.key", "", "is encrypted, and no pass phrase was given"),
        ("-c chain.pem -k locked.key", "wrong horse\n", "pass phrase does not open the key"),
        ("-c cut.pem -k leaf.key", "", "cut.pem is damaged PEM"),
        ("-c wide.pem -k leaf.key", "", "ASCII or UTF-8"),
        ("-c huge.pem", "", "over 1 MiB"),
        ("-c absent.pem", "", "cannot read absent.pem"),
        ("-c client.crt -k client.key", "", "a client refuses this certificate"),
        ("-c untidy.pem -g X25519:KL1", "", "has the TLS group KL1"),
        ("-g :", "", "names no group"),
        ("-g DEFAULT:-X448", "", "has no meaning"),
        ("-g " + "X25519:" * 33, "", "at most 32 groups"),
        ("-t soon", "", "takes a number"),
        ("chain.pem", "", "goes after --cert"),
    ],
)
def test_refusals(arguments, typed, message, files):
    command = "setsid", "--wait", *GAIN, *arguments.split()
    result = run(*command, cwd=files, stdin=typed.encode(), check=False)
    assert (result.status, result.text) == (1, "") and message in result.stderr


def test_each_group_is_timed_and_a_new_one_meets_x25519(files):
    arguments = "-c", "leaf.crt", "-k", "leaf.key", "--groups", "KL2519/*P-256:?KL1"
    new, nist, _ = gain(*arguments, cwd=files)
    assert (new["group"], new["group_without"]) == ("KL2519", "x25519")
    assert served(new) == {"KL2519 keygen", "KL2519 derive"}
    assert (nist["group"], served(nist)) == ("secp256r1", set())
    assert nist["client"]["verdict"] == nist["server"]["verdict"] == "not used"


def test_the_hosts_policy_holds_on_both_sides(tmp_path):
    settings = "Groups = X448\nCipherString = DEFAULT:@SECLEVEL=3"
    result = run(*GAIN, "--json", conf=host_with(tmp_path, settings))
    handshakes = json.loads(result.text)["results"][:-1]
    assert [(r["key"], r["group"], r["group_without"]) for r in handshakes] == [
        ("ECDSA-256", "x448", "x448"),
        ("Ed25519", "x448", "x448"),
    ]
    assert "left out: handshakes, RSA-2048" in result.stderr and "too small" in result.stderr


@pytest.fixture(scope="module")
def staged_clock(tmp_path_factory: pytest.TempPathFactory) -> Path:
    needs.plain_build()
    library = tmp_path_factory.mktemp("clock") / "clock.so"
    source = Path(__file__).with_name("staged_clock.c")
    run(needs.program("cc"), "-shared", "-fPIC", source, "-o", library)
    return library


@pytest.mark.any_openssl
@pytest.mark.parametrize(
    ("speeds", "verdict"),
    [
        ("0.5 1.1 1.2 1.2 1.25 1.3 1.3 1.4 9", "+25%, faster (+10.0% to +40.0%)"),
        ("0.5 0.9 1.2 1.2 1.25 1.3 1.3 1.4 9", "within the noise (-10.0% to +40.0%)"),
        ("1.005 " * 9, "within the noise (+0.5% to +0.5%)"),
        pytest.param("0.8 " * 9, "-20%, slower (-20.0% to -20.0%)", marks=FULL),
        pytest.param("3 3 3 4 4 4 5 5 5", "4.0 times as fast (3.0 to 5.0)", marks=FULL),
    ],
)
def test_verdicts(speeds, verdict, staged_clock, files, tmp_path):
    env = {"LD_PRELOAD": str(staged_clock), "SPEEDS": speeds, "TALLY": str(tmp_path / "tally")}
    lines = run(*GAIN, "--cert", files / "untidy.pem", env=env).text.splitlines()
    judged = [line.split()[0] for line in lines if line.endswith(verdict)]
    assert judged == ["client", "server", "sign", "verify"]


@pytest.mark.any_openssl
def test_a_host_that_has_kummer_on_is_compared_with_itself_without(staged_clock, files, tmp_path):
    env = {"LD_PRELOAD": str(staged_clock), "SPEEDS": "2 " * 9, "TALLY": str(tmp_path / "tally")}
    command = needs.COMMAND, "run", "--", *GAIN, "--json", "-c", files / "untidy.pem"
    handshake, signature = json.loads(run(*command, env=env).text)["results"]
    assert handshake["server"]["ratio"] == signature["sign"]["ratio"] == pytest.approx(2)


@FULL
def test_a_full_disk_is_an_error(files):
    command = [str(word) for word in (*GAIN, "-c", files / "untidy.pem")]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, env=environment(), stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"cannot write standard output" in done.stderr
