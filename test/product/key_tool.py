"""Running kummer-key."""

import base64

from needs import KEY_TOOL
from support.commands import run


def convert(*arguments, stdin=b""):
    return run(KEY_TOOL, *arguments, stdin=stdin).stdout


def refusal(*arguments, stdin=b""):
    result = run(KEY_TOOL, *arguments, stdin=stdin, check=False)
    assert (result.status, result.stdout) == (1, b"")
    return result.stderr


def bare(form, kind="private", name="KL2519"):
    return "--from", form, "--algorithm", name, "--kind", kind


def base64url(raw):
    return base64.urlsafe_b64encode(raw).rstrip(b"=")
