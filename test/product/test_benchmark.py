"""The benchmark's shape and arithmetic. No test here depends on how fast anything is."""

import json
import re
import shutil
import sys
from dataclasses import replace

import pytest

import needs
from figures import (
    comparison,
    copies,
    handshakes,
    markdown,
    pages,
    programs,
    tables,
    targets,
    trust,
)
from figures.papers import PUBLISHED
from figures.results import BACKENDS, Results, Row
from generator.table import EDDSA, GROUPS, SIGNATURES
from support.backends import available_backends
from support.build import BUILD, ROOT
from support.commands import run

pytestmark = needs.provider_built

BENCH = BUILD.directory / "kummer-bench"
FACEOFF = sys.executable, ROOT / "bench" / "faceoff", "--build", BUILD.directory
# The benchmark never frees its jobs.
QUIET_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0"}
GROUP_OPERATIONS = "keygen", "derive", "keygen-batch", "derive-batch"
JOBS = [(group.name, operation) for group in GROUPS for operation in GROUP_OPERATIONS]
JOBS += [(row.name, operation) for row in (*SIGNATURES, *EDDSA) for operation in tables.SIGNING]


def bench(*arguments):
    answer = json.loads(run(BENCH, "--json", "-t", "0", *arguments, env=QUIET_LEAKS).text)
    unit, *rows = answer["results"]
    assert (unit["algorithm"], unit["code"], unit["u"]) == ("X25519", "openssl", 1)
    for row in rows:
        assert row["u"] == pytest.approx(unit["per_second"] / row["per_second"], 0.01, 1e-4)
        assert row["cycles"] == pytest.approx(row["u"] * unit["cycles"], 0.01)
    return rows


def column(rows, *names):
    return {tuple(row[name] for name in names) for row in rows}


def test_by_default_it_times_every_algorithm():
    rows = [row for row in bench() if row["code"] == "kummer"]
    assert column(rows, "algorithm", "operation") == {job for job in JOBS if "-" not in job[1]}


def test_a_name_a_backend_and_every_operation(backend):
    rows = bench("--backend", backend, "-o", "all", "kl2519")
    expected = {("KL2519", op, backend) for op in (*GROUP_OPERATIONS, "encap", "decap")}
    assert column(rows, "algorithm", "operation", "backend") == expected


@pytest.mark.parametrize("name", ["Ed25519", "Ed448", "SchnorrQ"])
def test_every_operation_of_a_scheme(name):
    rows = [row for row in bench("-o", "all", name) if row["code"] == "kummer"]
    assert column(rows, "operation") == {(operation,) for operation in tables.SIGNING}


def test_handshakes_with_an_ed25519_certificate():
    rows = bench("--tls", "-c", "Ed25519", "-o", "tls-both", "X25519")
    assert column(rows, "code") >= {("openssl",), ("kummer-dropin.cnf",)}


def test_kernels_include_the_losers():
    backends = column(bench("--kernels", "-o", "derive", "KL2519"), "backend")
    assert backends >= {(backend,) for backend in available_backends()[:2]}


def test_each_batch_kernel_is_timed_full():
    widths = ",".join(f"bbk251-{width}" for width in (128, 256, 512))
    rows = bench("--kernel", widths, "-o", "derive-batch", "BKL251")
    assert rows and all(row["code"] == f"bbk251-{row['items']}" for row in rows)


def test_handshakes_and_loading_under_each_configuration():
    rows = bench("--tls", "X25519", "KL2519")
    configurations = "openssl", "kummer-dropin.cnf", "kummer-tls.cnf", "kummer.cnf"
    expected = {(name, code) for name in ("X25519", "P-256") for code in configurations}
    assert column(rows, "algorithm", "code") == expected | {
        ("KL2519", c) for c in configurations[2:]
    }


def test_handshakes_under_chosen_configurations():
    assert column(bench("--files", "kummer-tls.cnf", "X25519"), "code") == {("kummer-tls.cnf",)}


def test_hybrid_handshakes_have_a_standard_baseline():
    BUILD.require_openssl(3, 5, "ML-KEM")
    rows = bench("--tls", "-o", "tls-both", "X25519MLKEM768", "KL2519MLKEM768")
    expected = {("X25519MLKEM768", "openssl"), ("KL2519MLKEM768", "kummer-tls.cnf")}
    assert column(rows, "algorithm", "code") >= expected


def test_threads():
    assert [row["threads"] for row in bench("-T", "3", "-o", "derive", "KL2519")] == [1, 2, 3]


def test_cold_caches_leave_the_unit_warm():
    rows = bench("--cold", "-o", "derive", "KL2519")
    assert column(rows, "algorithm", "code") == {("KL2519", "kummer"), ("X25519", "openssl")}


def test_a_baseline_is_timed_beside_this_build():
    rows = bench("--baseline", BUILD.directory, "-o", "derive,derive-batch", "KL2519")
    ours, old = ([row for row in rows if row["code"] == code] for code in ("kummer", "baseline"))
    assert len(ours) == 2
    for one, other in zip(ours, old, strict=True):
        assert one["share"] == pytest.approx(other["per_second"] / one["per_second"], 0.01)


def test_a_baselines_dropin_is_timed_beside_ours():
    rows = bench("--baseline", BUILD.directory, "--files=kummer-dropin.cnf,baseline", "X25519")
    ours, old = rows[:3] + rows[6:8] + rows[10:11], rows[3:6] + rows[8:10] + rows[11:]
    assert column(old, "code") == {("baseline",)}
    assert column(old[3:], "algorithm", "operation") == {
        ("P-256", "load-cert"),
        ("P-256", "load-key"),
        ("X25519", "load-key"),
    }
    for one, other in zip(ours, old, strict=True):
        assert one["share"] == pytest.approx(other["per_second"] / one["per_second"], 0.01)


def test_a_fresh_copy_loads_nothing_from_the_build():
    with copies.fresh(BUILD.directory, BUILD.directory) as copy:
        env = {"LD_DEBUG": "files", "LD_LIBRARY_PATH": str(copy), **QUIET_LEAKS}
        modes = "--tls -o tls-both", "-o derive"
        for mode in modes:
            options = *mode.split(), f"--baseline={copy.name}/baseline", "-t0", "KL2519"
            log = run(copy / "kummer-bench", *options, env=env, cwd=copy.parent).stderr
            loaded = re.findall(r"calling init: (.*(?:kummer|crypto)\.so.*)", log)
            assert len(loaded) > 1 and all(path.startswith(str(copy)) for path in loaded)
            assert str(copy / "baseline" / "kummer.so") in loaded
    assert not copy.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("KL1", 'unknown algorithm "KL1"'),
        ("-o drive", 'unknown operation "drive"'),
        ("-o sign KL2519", "nothing to time"),
        ("-t soon", "--seconds takes a number"),
        ("-b sse", 'unknown backend "sse"'),
        ("-B /absent", "does not exist"),
        ("-B / KL2519", "not a build of kummer"),
        ("-m /absent.so", "cannot load the module"),
        ("-m default X25519", "no provider offers X25519"),
    ],
)
def test_refusals(arguments, message):
    result = run(BENCH, *arguments.split(), check=False, env=QUIET_LEAKS)
    assert result.status == 1 and message in result.stderr


@pytest.fixture
def invented():
    """Figures that meet every target, but for KL2519's derivation with IFMA."""
    rows = [Row("evp", "X25519", "derive", "openssl", 1e4, cycles=1e5, u=1)]
    for backend in BACKENDS:
        for job in JOBS:
            slow = (*job, backend) == ("KL2519", "derive", "ifma")
            rows += [Row("evp", *job, "kummer", 1e5, backend, cycles=1e4, u=0.8 if slow else 0.1)]
    return Results("A CPU", "3.0.0", "ifma", rows)


@pytest.mark.any_openssl
def test_a_missed_target_is_reported_and_marked(invented, tmp_path):
    invented.save(tmp_path / "in.json")
    options = "--results", tmp_path / "in.json", "--output", tmp_path, "--no-charts", "--check"
    result = run(*FACEOFF, *options, check=False)
    assert result.status == 1 and result.text.count("against a target") == 1
    assert "on ifma: 0.800 U against a target of 0.4, and past the limit of 0.75" in result.text
    assert (tmp_path / "tables.md").read_text().count("†") == 1
    assert all(verdict.met for verdict in targets.check(replace(invented, backend="avx512")))


def test_one_lucky_round_does_not_decide_between_servers():
    assert comparison.paired([(100, 80), (60, 48), (170, 190)]) == (100, 80)


@pytest.mark.parametrize(("both", "doubted"), [(10.2, False), (12, True)])
def test_sides_that_do_not_add_up_are_doubted(both, doubted):
    times = zip(handshakes.SIDES, (7, 3, both), strict=True)
    rows = trust.with_sums_checked([Row("tls", "A", side, "openssl", 1, u=u) for side, u in times])
    assert trust.doubtful(rows) == (rows if doubted else [])


@pytest.fixture
def publish(tmp_path):
    """Updates a copy of the manual, since a fault here would rewrite the real one."""
    for folder in "bench", "docs":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    (tmp_path / "kernels").symlink_to(ROOT / "kernels")

    def update(results, *options):
        results.save(tmp_path / "in.json")
        command = sys.executable, tmp_path / "bench" / "faceoff", "--no-charts", "--update-docs"
        files = "--results", tmp_path / "in.json", "--output", tmp_path
        return run(*command, *files, *options, check=False)

    return update


@pytest.mark.any_openssl
def test_figures_whose_runs_disagree_are_not_published_unmarked(invented, publish, tmp_path):
    page = tmp_path / "docs" / "results" / "a-cpu.md"
    invented.rows[-1] = replace(invented.rows[-1], spread=0.5)
    result = publish(invented)
    assert result.status == 1 and "disagree by 50%" in result.stderr and not page.exists()
    assert publish(invented, "--allow-unsteady").status == 0
    assert "The runs behind 1 of" in " ".join(page.read_text().split())


@pytest.mark.any_openssl
def test_a_run_on_one_cpu_leaves_anothers_figures(invented, publish, tmp_path):
    def figures():
        files = tmp_path / "README.md", *(tmp_path / "docs" / "results").iterdir()
        return {file.name: file.read_text() for file in files}

    before = figures()
    assert publish(invented).status == 0
    assert figures() == before | {"a-cpu.md": figures()["a-cpu.md"]}
    page = tmp_path / "docs" / "performance.md"
    assert page.read_text().count("A CPU") == 1 and "(results/a-cpu.md)" in page.read_text()

    publish(invented, "--feature")
    assert "On A CPU:" in figures()["README.md"]
    publish(replace(invented, openssl="3.0.99"))
    assert "3.0.99" in page.read_text()


@pytest.mark.parametrize(
    ("cpu", "share", "missed"),
    [
        ("AMD (family 26, model 2)", 0.79, set()),
        ("AMD (family 26, model 2)", 0.94, {"ifma"}),
        ("AMD (family 25, model 17)", 0.94, set()),
        ("AMD (family 25, model 17)", 1.02, {"ifma"}),
        ("AMD (family 25, model 17)", 1.04, set(BACKENDS)),
    ],
)
def test_shares_have_targets_for_each_kind_of_cpu(cpu, share, missed, invented):
    def misses(baseline):
        verdicts = targets.check(replace(invented, cpu=cpu, rows=rows, baseline=baseline))
        return {v.what.split()[-1] for v in verdicts if not v.met and "KL448" in v.what}

    job = "KL448", "derive"
    rows = [
        replace(r, share=share) if (r.algorithm, r.operation) == job else r for r in invented.rows
    ]
    assert (misses(targets.BASELINE), misses("abcdef0")) == (missed, set())


def test_handshakes_must_gain_more_than_the_baselines(invented):
    for code, rate, share in (
        ("openssl", 100, 0),
        ("baseline", 125, 0),
        (comparison.DROPIN, 124, 1.008),
    ):
        invented.rows += [
            Row("tls", "X25519", "tls-server", code, rate, share=share, speedup=rate / 100)
        ]
    invented.baseline = targets.BASELINE
    assert handshakes.against_baseline(invented).endswith("server | +25% | +24% | 1.01 |")
    assert "X25519 tls-server on OpenSSL 3.0.0: 1.008 of" in tables.sections(invented)["missed"]


def test_the_face_off_names_the_faster_curve(invented):
    row = next(r for r in tables.sections(invented)["face-off"].split("\n") if "251-bit" in r)
    assert row.endswith("| M4698 by 88% |")


def test_targets_and_papers_name_real_jobs():
    assert set(targets.TARGETS) | set(targets.FLOORS) | set(PUBLISHED) <= set(JOBS)
    assert all(
        (group.name, op) in targets.FLOORS for group in GROUPS for op in ("keygen", "derive")
    )


def test_every_table_has_a_page_and_the_prose_stays(invented):
    page, sections = "".join(page.read_text() for page in pages.WRITTEN), tables.sections(invented)
    sections["cpus"] = "a list"
    marked = re.findall(r"<!-- faceoff: (\S+) -->", page)
    assert {*marked, *pages.TITLES} == set(sections)
    filled, blank = markdown.fill(page, sections), dict.fromkeys(sections, "")
    assert all(sections[name] in filled for name in marked)
    assert markdown.fill(filled, blank) == markdown.fill(page, blank)


def test_a_programs_gain_is_given_for_each_work(invented):
    use = programs.HEADLINE_USES[0]
    for work, rates in ("signing", (100, 370)), ("verifying", (100, 140)):
        for code, rate in zip(("openssl", comparison.DROPIN), rates, strict=True):
            invented.rows += [Row("programs", "Node 24", work, code, rate, run=use.title)]
    assert programs.headline(invented).endswith("| Signing: 3.7 times. Verifying: +40% |")


@pytest.mark.parametrize(
    "use",
    [
        use
        for use in programs.HEADLINE_USES
        if use.program in (programs.PYJWT, programs.SYSTEM_NGINX)
    ],
    ids=lambda use: use.program.name,
)
def test_a_program_that_runs_without_our_code_is_noticed(use, tmp_path):
    needs.system_build()
    if not use.program.releases(BUILD.directory):
        pytest.skip(f"{use.program.name} is not installed")
    confs = shutil.copytree(BUILD.directory / "conf", tmp_path / "conf")
    (confs / comparison.DROPIN).write_text("")
    prefix = use.program.prefix(BUILD.directory)
    with pytest.raises(RuntimeError, match="the wrong provider served"):
        use.measure(comparison.Setting(BUILD.directory, confs, prefix, tmp_path, 0))


@pytest.mark.full
def test_the_whole_face_off(tmp_path):
    needs.plain_build()
    result = run(*FACEOFF, "--output", tmp_path, "--seconds", "0", timeout=900)
    assert "[1/" in result.stderr and "targets met" in result.text
    assert {row.part for row in Results.load(tmp_path / "results.json").rows} >= {"evp", "tls"}
    assert (tmp_path / "faceoff.png").read_bytes().startswith(b"\x89PNG")
