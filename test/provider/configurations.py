"""Variations on the build's configuration files."""

import re

from support.build import BUILD

ANNOUNCE = {"PLANT": "announce"}
# For a call in which OpenSSL leaks with its own key types too.
OPENSSL_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0"}


def edited(path, conf, *changes):
    """Writes `conf` to `path`, with each (old, new) replaced."""
    text = conf.read_text()
    for old, new in changes:
        assert old in text, f"{conf} lacks {old}"
        text = text.replace(old, new)
    path.write_text(text)
    return path


def offering(directory, names):
    setting = "[kummer_sect]\n", f"[kummer_sect]\nalgorithms = {names}\n"
    return edited(directory / "offering.cnf", BUILD.conf, setting)


def with_planted_module(directory, conf):
    """The same provider, with the faults of test/strain/planted.c at hand."""
    module = str(BUILD.module), str(BUILD.program("strain", "planted.so"))
    return edited(directory / f"planted-{conf.name}", conf, module)


def announced(log):
    """Which kernels ran under PLANT=announce, as in {"public_key X25519"}."""
    return set(re.findall(r"kummer ran (\w+ \S+)", log))


def both_kernels(name):
    return {f"public_key {name}", f"shared_secret {name}"}
