"""Hosts' openssl.cnf files, and what the openssl command gets under one."""

from __future__ import annotations

import re
from pathlib import Path

import pytest

from provider import wire
from support.build import BUILD, ROOT
from support.commands import OpenSSL

TLS = """MinProtocol = TLSv1.3
CipherString = DEFAULT:@SECLEVEL=3
Ciphersuites = TLS_CHACHA20_POLY1305_SHA256
"""
ACTIVE = "[{0}]\nactivate = 1\n"

# The layout of Fedora and RHEL: an included policy, an included folder, and an empty alg_section.
FEDORA = """openssl_conf = openssl_init
config_diagnostics = 1

[openssl_init]
providers = provider_sect
ssl_conf = ssl_module
alg_section = evp_properties

[evp_properties]

[provider_sect]
default = default_sect

[default_sect]
activate = 1

.include FOLDER/openssl.d

[ ssl_module ]
system_default = crypto_policy

[ crypto_policy ]
.include = FOLDER/opensslcnf.config
"""
FEDORA_POLICY = """CipherString = @SECLEVEL=2:kEECDH:kRSA:-aDSS:-3DES
Ciphersuites = TLS_AES_256_GCM_SHA384:TLS_AES_128_GCM_SHA256
TLS.MinProtocol = TLSv1.2
SignatureAlgorithms = ECDSA+SHA256:ed25519:rsa_pss_rsae_sha256
Groups = X25519:secp256r1:X448
"""
FEDORA_PROVIDER = "[provider_sect]\nlegacy = legacy_sect\n" + ACTIVE.format("legacy_sect")


def layout(start="openssl_init", tls="tls", properties="", algorithms="algorithms"):
    """A strict host, with the legacy provider and a generator of its choice."""
    return f"""openssl_conf = {start}
config_diagnostics = 1
[{start}]
providers = mine
ssl_conf = ssl
random = generator
alg_section = {algorithms}
[mine]
default = usual
legacy = old
{ACTIVE.format("usual")}{ACTIVE.format("old")}[generator]
random = HASH-DRBG
digest = SHA256
[{algorithms}]
{properties}
[ssl]
system_default = {tls}
[{tls}]
{TLS}"""


# These begin from a section whose name the shipped files know.
USUAL_NAMES = {
    "fedora": FEDORA,
    "strict": layout(),
    "crlf": layout().replace("\n", "\r\n"),
    "no last line end": layout().rstrip(),
    "old ubuntu": layout("default_conf", tls="default_sect"),
    "dormant": "#" + layout(),
    "empty": "",
}
OTHERS = {
    "own names": layout("site"),
    "odd names": layout("the-site 1", properties="default_properties = ?a.b", algorithms="a.b"),
    "properties": layout(properties="default_properties = ?site.wish=yes"),
    "blank properties": layout(properties="default_properties ="),
    "byte order mark": "\ufeff" + layout().replace("\n", "\r\n").rstrip(),
    "pragma": ".pragma dollarid:on\n" + layout("a$b") + "# continued \\\n",
}
INSTALLED = {
    "debian": Path("/etc/ssl/openssl.cnf"),
    "conda-forge": ROOT / "build" / "openssl-3.5" / "ssl" / "openssl.cnf",
}
if BUILD.has_provider and not BUILD.uses_system_openssl:
    INSTALLED["conda-forge"] = BUILD.openssl_prefix / "ssl" / "openssl.cnf"
ADDED_POLICY = f"\n[openssl_init]\nssl_conf = ssl\n[ssl]\nsystem_default = tls\n[tls]\n{TLS}"

QUICK = "debian", "conda-forge", "fedora", "own names", "odd names", "byte order mark", "dormant"


def each(*kinds):
    slow = pytest.mark.full
    names = [pytest.param(n, marks=() if n in QUICK else slow) for kind in kinds for n in kind]
    return pytest.mark.parametrize("name", names)


FIPS_ALONE = f"""openssl_conf = openssl_init
[openssl_init]
providers = provider_sect
[provider_sect]
fips = fips_sect
base = base_sect
{ACTIVE.format("fips_sect")}{ACTIVE.format("base_sect")}"""
IN_FIPS_MODE = {
    "by properties": layout(properties="default_properties = fips=yes"),
    "by fips_mode": layout(properties="fips_mode = yes"),
    "by providers": FIPS_ALONE,
    "by a list of another name": FIPS_ALONE.replace("provider_sect", "approved"),
}


def write(folder, text):
    (folder / "openssl.d").mkdir(exist_ok=True)
    (folder / "openssl.d" / "legacy.cnf").write_text(FEDORA_PROVIDER)
    (folder / "opensslcnf.config").write_text(FEDORA_POLICY)
    path = folder / "openssl.cnf"
    path.write_bytes(text.replace("FOLDER", str(folder)).encode())
    return path


def named(folder, name):
    """An installed file is copied, and given a policy as its operator might."""
    if name not in INSTALLED:
        return write(folder, (USUAL_NAMES | OTHERS)[name])
    if not INSTALLED[name].exists():
        pytest.skip(f"{INSTALLED[name]} is not installed")
    return write(folder, INSTALLED[name].read_text() + ADDED_POLICY)


def policy(conf, **env):
    """Seen from outside, and so without the probe by which the command checks itself."""
    openssl = OpenSSL(conf, env=env)
    listing = openssl("list", "-providers", "-random-instances").text
    hello = wire.client_hello(openssl)
    return {
        "providers": set(re.findall(r"^  (\w+)$", listing, re.M)) - {"kummer"},
        "generators": re.findall(r"\S+-DRBG", listing),
        "suites": hello["suites"],
        "versions": hello[wire.VERSIONS],
        "groups": hello[wire.GROUPS],
        "shares": hello[wire.KEY_SHARE],
        "schemes": [point for point in wire.code_points(hello[wire.SCHEMES]) if point < 0xFE00],
    }


def runs_on_ours(conf, algorithm="X25519", **env):
    openssl = OpenSSL(conf, env={"KUMMER_TRACE": "1", **env})
    made = openssl("genpkey", "-algorithm", algorithm, check=False)
    return made.status == 0 and f"kummer: {algorithm} keygen" in made.stderr
