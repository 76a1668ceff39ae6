"""Runs the command in this process, on files that a test writes."""

import contextlib
import io
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from helpers import ARI
from partiscore._cli.main import main

NAMED = ("--true", "truth", "--pred", "pred")


def lines(*columns, sep=",", header=None):
    table = [*([header] if header else []), *zip(*columns, strict=True)]
    return "".join(sep.join(map(str, row)) + "\n" for row in table)


def command(folder, files, *words, form="json"):
    for name, content in files.items():
        Path(folder, name).write_bytes(content if isinstance(content, bytes) else content.encode())
    out, err = io.StringIO(), io.StringIO()
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        patch.chdir(folder)
        status = main([*map(str, words), "--format", form])
    return SimpleNamespace(returncode=status, stdout=out.getvalue(), stderr=err.getvalue())


def rows(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(done):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), done.stderr
    return done.stderr


def right(done, value=ARI, key="adjusted_rand_score"):
    assert rows(done)[0][key] == pytest.approx(value)


def right_or_names(done, *causes, ari=ARI):
    """The right score, or else a message with one of these words."""
    if not (done.returncode == 2 and any(cause in done.stderr for cause in causes)):
        right(done, ari)
