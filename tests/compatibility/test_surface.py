"""Whatever a release made public still works the same way."""

import json
from pathlib import Path

import pytest

from tests.compatibility.surface import surface

RELEASES = sorted(Path(__file__).parent.glob("release-*.json"))


def still_accepts(now, then):
    """Whether every call that fitted the old parameters fits the new ones."""
    now, then = now.split(), then.split()
    by_position = then[: then.index("*")] if "*" in then else then
    names = [name.rstrip("=") for name in now]
    return (
        names[: len(by_position)] == [name.rstrip("=") for name in by_position]
        and all(name in now or f"{name}=" in now for name in then if name not in ("*", "**="))
        and all(name.endswith("=") or name in then for name in now if name != "*")
    )


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_argument_and_flag_remains(release):
    now, then = surface(), json.loads(release.read_text())
    assert sorted(then.keys() - now.keys()) == []
    called = [path for path in then if then[path] is not None]
    assert {path: now[path] for path in called if not still_accepts(now[path], then[path])} == {}


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("a b= c= * d= e=", True),
        ("a b= d=", True),
        ("b= a * d=", False),
        ("a b * d=", False),
        ("a * b= d=", False),
        ("a b= * d= e", False),
        ("a b=", False),
    ],
)
def test_a_break_would_be_noticed(now, fits):
    assert still_accepts(now, "a b= * d=") is fits
