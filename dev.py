"""Build partiscore into .venv, and run it. This needs only Python and Rust.

python dev.py demo          score ten million labels, and rank and merge clusterings of real data
python dev.py test          the Rust and Python tests, and the manual's examples
python dev.py lint          formatters, linters and type checks
python dev.py docs          build the manual into site/
python dev.py race [args]   time partiscore against its peers
"""

from __future__ import annotations

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

# For each task, the dependency groups that it needs and the commands that it runs.
TASKS = {
    "demo": (["demo"], ["python benches/demo.py"]),
    "test": (
        ["test"],
        ["cargo test --locked --package partiscore-core", "python -m pytest -n 2 --dist loadfile"],
    ),
    "lint": (
        ["test", "lint"],
        [
            "cargo fmt --check",
            "cargo clippy --locked --workspace --all-targets -- -D warnings",
            "python -m ruff format --check",
            "python -m ruff check",
            "python -m mypy",
            "python -m mypy.stubtest partiscore._partiscore --mypy-config-file pyproject.toml",
        ],
    ),
    "docs": (["docs"], ["python -m mkdocs build --strict"]),
    "race": (["bench"], ["python benches/race.py"]),
}


def run(command: str, *arguments: str) -> None:
    program, *words = command.split()
    print("+", command, *arguments, flush=True)
    environment = {
        **os.environ,
        "VIRTUAL_ENV": str(VENV),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    }
    environment.pop("CONDA_PREFIX", None)  # maturin refuses to choose between two environments
    executable = str(BIN / program) if program == "python" else program
    if status := subprocess.call([executable, *words, *arguments], cwd=ROOT, env=environment):
        sys.exit(status)


def main(task: str = "", *arguments: str) -> None:
    if task not in TASKS:
        sys.exit(__doc__)
    groups, commands = TASKS[task]
    if not VENV.exists():
        venv.create(VENV, with_pip=True)
    run("python -m pip install --quiet pip>=25.1 maturin>=1.9.4,<2")
    if groups:
        run("python -m pip install --quiet", *(f"--group={group}" for group in groups))
    run("python -m maturin develop --release")
    for command in commands[:-1]:
        run(command)
    run(commands[-1], *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
