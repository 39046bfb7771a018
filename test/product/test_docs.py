"""Runs the commands and examples in the manual, and follows its links.

A page's `sh` blocks run in order in one shell, in a folder that looks like a built checkout, with
OPENSSL_CONF set to the build's kummer.cnf. A `c` block that has a main() is saved as example.c. If
the next block names that file, it builds it; otherwise it is built and run here. Either way it must
draw no warning and leak nothing. On the line before a block, `<!-- test: skip (why) -->` leaves it
out, and `<!-- test: openssl 3.5 -->` leaves it out on earlier releases.
"""

import contextlib
import os
import re
import shlex
import signal
import subprocess

import pytest

import needs
from support.build import BUILD, ROOT
from support.commands import environment

pytestmark = needs.provider_built

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(?:<!-- test: ([^\n]*?) -->\n+)? *```(\w*)\n(.*?)^ *```$", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(text):
    for mark, kind, code in BLOCK.findall(text):
        release = re.fullmatch(r"openssl (\d+)\.(\d+)", mark)
        assert release or re.fullmatch(r"(skip \(.+\))?", mark), f"unknown mark: {mark}"
        runs = BUILD.openssl_version >= tuple(map(int, release.groups())) if release else not mark
        if runs and (kind == "sh" or kind == "c" and " main(" in code):
            yield kind, code


def script(text):
    compiler = [needs.program("cc"), "-Wall", "-Wextra", "-Werror", "-fsanitize=leak"]
    compiler += [f"-I{BUILD.openssl_prefix / 'include'}", f"-L{BUILD.libcrypto.parent}"]
    compiler += [f"-Wl,-rpath,{BUILD.libcrypto.parent}"]
    yield f'cc() {{ {shlex.join(compiler)} "$@"; }}'
    found = list(blocks(text))
    for (kind, code), (_, following) in zip(found, [*found[1:], ("", "")]):
        yield code if kind == "sh" else f"cat > example.c <<'END OF EXAMPLE'\n{code}END OF EXAMPLE"
        if kind == "c" and "example.c" not in following:
            yield 'cc example.c -Ikernels/include -Lbuild -lkummer -lcrypto "-Wl,-rpath,$PWD/build"'
            yield "./a.out"


def run_examples(text, folder):
    (folder / "build").symlink_to(BUILD.directory)
    for name in "bench", "conf", "docs", "kernels", "test", "tools":
        (folder / name).symlink_to(ROOT / name)
    path = f"{folder / 'path'}:{os.environ['PATH']}"
    (folder / "path").mkdir()
    for program in BUILD.openssl, needs.COMMAND, needs.KEY_TOOL:
        (folder / "path" / program.name).symlink_to(program)

    command = ["bash", "-ex", "-o", "pipefail", "-c", "\n".join(script(text))]
    with (folder / "log").open("wb") as log:
        shell = subprocess.Popen(
            command,
            cwd=folder,
            env=environment(BUILD.conf, {"PATH": path, "KUMMER_BUILD": str(BUILD.directory)}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=120) == 0, (folder / "log").read_text(errors="replace")[-4000:]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)


def broken_links(text, folder):
    def exists(link):
        file, _, anchor = link.partition("#")
        if not (folder / file).exists() or not anchor:
            return (folder / file).exists()
        titles = re.findall(r"^#+ (.*)$", (folder / file).read_text() if file else text, re.M)
        return anchor in (re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles)

    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
    return [link for link in re.findall(r"\]\(([^):\s]+)\)", prose) if not exists(link)]


@each_page
def test_commands_and_examples(page, tmp_path):
    needs.plain_build()
    run_examples(page.read_text(), tmp_path)


@each_page
def test_links(page):
    assert broken_links(page.read_text(), page.parent) == []


@pytest.mark.any_openssl
def test_the_readme_lists_every_page():
    listed = set(
        re.findall(r"^\| \[.*?\]\((docs/\S+)\) \|", (ROOT / "README.md").read_text(), re.M)
    )
    assert listed == {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")}


@pytest.mark.any_openssl
def test_citations_are_in_the_bibliography():
    def keys(text):
        lists = re.findall(r"\[((?:[A-Z][A-Za-z]+\d\d(?:, )?)+)\]", text)
        return {key for cited in lists for key in cited.split(", ")}

    bibliography = ROOT / "docs" / "bibliography.md"
    sources = [path for path in ROOT.glob("kernels/**/*") if path.suffix in (".c", ".h", ".py")]
    cited = keys("".join(path.read_text() for path in PAGES + sources if path != bibliography))
    assert "KS17" in cited and cited - keys(bibliography.read_text()) == set()


PLANTED = {
    "KL1": "```sh\nopenssl genpkey -algorithm KL1 | cat\ntrue\n```",
    "a.out": "```c\nint main(void) { return 3; }\n```",
    "LeakSanitizer": """```c
#include <stdlib.h>
int main(void) { for (int i = 0; i < 9; i++) if (!malloc(9)) return 1; }
```""",
    "unused-result": """```c
#include <kummer.h>
int main(void) { kummer_span none = {0}; kummer_verify_vartime(NULL, none, none, NULL); }
```""",
}


@pytest.mark.any_openssl
@pytest.mark.parametrize("sign", PLANTED)
def test_a_faulty_example_is_caught(sign, tmp_path):
    needs.plain_build()
    with pytest.raises(AssertionError, match=sign):
        run_examples(PLANTED[sign], tmp_path)


def test_a_broken_link_is_caught(tmp_path):
    (tmp_path / "log").touch()
    text = "# A title\n[a](log) [b](gone.md) [c](#a-title) [d](#other) [e](https://example.org)"
    assert broken_links(text, tmp_path) == ["gone.md", "#other"]
