"""Builds with a file of curves: the manual's walk-through, later edits, and awkward curves."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from support import aarch64
from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import OpenSSL, run

PAGE = (ROOT / "docs/curves.md").read_text()
M383 = (ROOT / "docs/m383.ini").read_text()
PUBLIC_KEY = "1855a083e9f8bd74a89208984befa9e8ca3d1edc9302e63a6bc8835cba9f76e661c6252231f4b5478994b0b2072db920"  # noqa: E501
AWKWARD = Path(__file__).with_name("awkward.ini")


def build(directory, check=True):
    return run("cmake", "--build", directory, "--parallel", 2, check=check, timeout=3000)


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        (M383.replace("= 12", "= 2"), ["M383: the base's order"]),
        (
            M383.replace("[M383]", "[P-384]").replace("1.3.6.1.4.1.32473.1", "1.3.132.0.34"),
            ["P-384: the name is taken by OpenSSL", "P-384: the OID 1.3.132.0.34 is taken"],
        ),
    ],
    ids=["base", "taken"],
)
def test_a_bad_curve_stops_cmake(tmp_path, text, causes):
    (tmp_path / "mine.ini").write_text(text)
    options = "-DKUMMER_CURVES=mine.ini", f"-DOPENSSL_ROOT_DIR={BUILD.openssl_prefix}"
    result = run("cmake", "-S", ROOT, "-B", "build", *options, cwd=tmp_path, check=False)
    assert result.status != 0 and all(cause in result.stderr for cause in causes)


@pytest.mark.full
class TestTheManualsCurves:
    """In order, on one copy of the checkout."""

    @pytest.fixture(scope="class")
    def source(self, tmp_path_factory):
        source = tmp_path_factory.mktemp("curves") / "source"
        shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns("build", ".*"))
        path = os.pathsep.join(map(str, [BUILD.openssl.parent, Path(sys.executable).parent]))
        variables = {"OPENSSL_ROOT_DIR": str(BUILD.openssl_prefix)}
        variables["PATH"] = f"{path}{os.pathsep}{os.environ['PATH']}"
        steps = "".join(re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S))
        script = f"trap 'kill $! 2>/dev/null || true' EXIT\n{steps}"
        result = run("bash", "-e", "-c", script, cwd=source, env=variables, timeout=3000)
        assert result.stderr.count("CONNECTION ESTABLISHED") == 2
        assert "proved M383 shared_secret on " in result.text
        return source

    def test_each_has_all_that_a_group_has(self, source, tmp_path):
        openssl, key = OpenSSL(source / "build/conf/kummer.cnf", tmp_path), bytes(range(48)).hex()
        command = source / "build/kummer", "key", "--algorithm", "M383", "--from", "hex"
        (tmp_path / "key").write_bytes(
            run(*command, "--kind", "private", stdin=key.encode()).stdout
        )
        for backend in available_backends():
            public = openssl.on(backend)("pkey", "-in", "key", "-pubout", "-outform", "DER").stdout
            assert public.hex().endswith(PUBLIC_KEY)
        openssl("genpkey", "-algorithm", "KL2519-186-175", "-out", "other")
        for name in "key", "other":
            sealed = openssl("pkeyutl", "-encrypt", "-inkey", name, stdin=b"a letter").stdout
            assert openssl("pkeyutl", "-decrypt", "-inkey", name, stdin=sealed).text == "a letter"
        assert "M383" in run(source / "build/kummer-bench", "--seconds", "0.01", "M383").text

    def test_built_in_kernels_are_the_same(self, source):
        ours = Path(BUILD.cache["KUMMER_GENERATED_DIR"])
        names = [path.name for path in (source / "build/generated").glob("p2519_*")]
        assert names
        for name in "table.c", *names:
            assert (ours / name).read_bytes() == (source / "build/generated" / name).read_bytes()

    def test_an_edit_rebuilds_what_it_must(self, source):
        def remade(old, new):
            def times():
                return {p: p.stat().st_mtime_ns for p in (source / "build").rglob("*.o")}

            file, before = source / "mine.ini", times()
            file.write_text(file.read_text().replace(old, new))
            build(source / "build")
            return {path.name for path, time in times().items() if time != before.get(path)}

        def units(names):
            return {m[1] for name in names if (m := re.match(r"(\w+)_(x86|aarch64)\.", name))}

        assert remade("base = 12", "BASE = 0xC  # the least") == set()
        assert remade("0xFE01", "0xFE09") <= {"file_table.c.o", "depths.c.o"}
        assert units(remade("32473.1", "32473.2")) == set()
        double = (12**2 - 1) ** 2 * pow(48 * (12**2 + 2065150 * 12 + 1), -1, p := 2**383 - 187) % p
        assert units(remade("0xC ", f"{double} ")) == {"m383"}

    def test_a_wrong_kernel_stops_the_build(self, source):
        (unit,), library = (source / "build/generated").glob("m383_*.c"), source / "build/kummer.so"
        unit.write_text(re.sub(r"(kummer_m383_table\[\] = \{)", r"\g<1>1 ^ ", unit.read_text()))
        library.unlink()
        result = build(source / "build", check=False)
        assert result.status != 0 and not library.exists()
        assert "M383: the kernel portable disagrees with the model" in result.text + result.stderr


@pytest.mark.full
@pytest.mark.any_openssl
@pytest.mark.parametrize("is_cross", [False, True], ids=["here", "aarch64"])
def test_awkward_curves_agree_with_the_model(tmp_path, is_cross):
    options = [f"-DKUMMER_CURVES={AWKWARD}", "-DKUMMER_KERNELS_ONLY=ON"]
    if is_cross:
        aarch64.require_tools()
        options += ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
        options += [f"-DCMAKE_C_COMPILER={aarch64.COMPILER}"]
        options += [f"-DCMAKE_CROSSCOMPILING_EMULATOR={aarch64.EMULATOR};-L;/usr/aarch64-linux-gnu"]
    run("cmake", "-S", ROOT, "-B", tmp_path, *options)
    compared = dict(re.findall(r"^(\S+), against the model: (.*)", build(tmp_path).text, re.M))
    assert list(compared) == re.findall(r"^\[(.*)\]", AWKWARD.read_text(), re.M)
    assert not is_cross or set(compared.values()) == {"portable a64 neon"}
