"""Every example in the README, the manual and the docstrings."""

import contextlib
import doctest
import inspect
import io
import re
import shlex
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import partiscore as ps
from partiscore._cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (ps, ps.plot, ps.study)
    for name in module.__all__
}


def run_session(text, names):
    session = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    complaints = []
    assert not runner.run(session, out=complaints.append, clear_globs=False).failed, complaints[0]
    names.update(session.globs)


def run_commands(text):
    status = None
    for line, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            if line == "echo $?":
                print(status)
            else:
                status = main(shlex.split(line)[1:])
        assert printed.getvalue() == expected


def run_blocks(blocks):
    names = {"np": np, "ps": ps}
    for language, code in blocks:
        if language == "pycon":
            run_session(code, names)
        elif language == "console":
            run_commands(code)
        else:
            exec(code, names)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_blocks(BLOCK.findall(page.read_text("utf-8")))


def needs_example(name):
    """Pictures have theirs in the manual, and classes where they are made."""
    is_plumbing = re.search(r"\.plot\.|_threads|show_versions|unpatch", name)
    return inspect.isfunction(PUBLIC[name]) and not is_plumbing


@pytest.mark.parametrize("name", PUBLIC)
def test_docstring(name):
    assert ">>>" in PUBLIC[name].__doc__ or not needs_example(name), "it has no example"
    members = vars(PUBLIC[name]) if inspect.isclass(PUBLIC[name]) else []
    for documented in [PUBLIC[name], *(getattr(PUBLIC[name], m) for m in members if m[0] != "_")]:
        run_session(documented.__doc__, {"np": np, "ps": ps})


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"^::: (\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(PUBLIC)
