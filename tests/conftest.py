import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")
# The tests keep every core busy already, so a check should not start workers of its own accord.
os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")
gc.set_threshold(20_000)  # At the default, collections take a tenth of the tests' time.


@pytest.fixture
def brief(monkeypatch):
    """Cuts quick effort to a quarter, for a test that is not about how much the search finds."""
    from axioms.engine.budget import EFFORTS

    monkeypatch.setitem(EFFORTS, "quick", EFFORTS["quick"]._replace(work=10_000))


@pytest.fixture(scope="session")
def data_folder():
    """The folder with fico/ and compas/, which are other people's data and not shipped."""
    folder = os.environ.get("FAIRAXIOMS_DATA")
    if not folder:
        pytest.skip("FAIRAXIOMS_DATA does not name a folder with fico/ and compas/")
    return Path(folder)


@pytest.fixture(scope="session")
def fico(data_folder):
    from fairaxioms.fico import load_fico

    return load_fico(data_folder / "fico")


@pytest.fixture
def cli(capfd):
    """Run the command line in this process: `status, out, err = cli("check", "greedy")`."""
    from fairaxioms.cli import main

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code or 0, *capfd.readouterr())

    return run
