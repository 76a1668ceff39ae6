import os

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

import partiscore as ps
from partiscore import _partiscore

matplotlib.use("Agg")

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=20_000, derandomize=False
)
settings.load_profile("quick")


def pytest_configure():
    # Idle threads of scikit-learn would spin, and starve those of the other test process.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="also run what takes minutes")


@pytest.fixture
def thorough(request):
    return request.config.getoption("--thorough")


@pytest.fixture(autouse=True)
def _restore_machine_settings():
    threads, instructions = ps.get_num_threads(), _partiscore.instructions()
    yield
    ps.set_num_threads(threads)
    _partiscore.use_instructions(instructions)


def pytest_terminal_summary(terminalreporter):
    reasons = {report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])}
    for reason in sorted(each for each in reasons if "engine" in each):
        terminalreporter.write_line(reason, yellow=True)
