import csv
import io
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def t(save):
    """Two groups, each with four people at 3/4 and four at 1/4."""
    return save("group,score,count\nA,3/4,4\nA,1/4,4\nB,3/4,4\nB,1/4,4\n", "t.csv")


@pytest.fixture
def applicants():
    return EXAMPLES / "applicants.csv"


@pytest.fixture
def history():
    return EXAMPLES / "history.csv"


@pytest.fixture
def run(cli):
    """Run a command that succeeds: its table as a dict of columns, and its standard error."""

    def succeed(*arguments):
        status, out, err = cli(*arguments)
        assert status == 0, err
        rows = csv.reader(io.StringIO(out, newline=""))
        return {name: cells for name, *cells in zip(*rows, strict=True)}, err

    return succeed


@pytest.fixture
def refused(cli):
    """Run a command that fails with one message and no result, and return the message."""

    def fail(*arguments, status=2):
        found, out, err = cli(*arguments)
        assert (found, out) == (status, ""), err
        assert err.startswith("Error: ") and err.count("\n") == 1
        return err

    return fail
