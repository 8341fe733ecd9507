"""--gap, --min-group and equal_opportunity, from the table to the verified record."""

import json
import re
from pathlib import Path
from textwrap import dedent

import pytest

import fairaxioms
from allocators import InputError, Q, eo_within
from axioms import check
from tests.fairaxioms.tables.test_real_data import COMPAS

pytestmark = pytest.mark.filterwarnings("ignore::fairaxioms.TableWarning")

KEPT = Path(__file__).parent / "records"
TWO = "group,score,count\nA,3/4,4\nA,1/4,4\nB,1/2,4\nB,1/4,4\n"
OWN = """
from allocators import eo_within

within = eo_within("1/10")

def even(instance, k):
    return {bucket: k / instance.size for bucket in instance.buckets}
"""


@pytest.fixture
def two(save):
    return save(TWO, "two.csv")


@pytest.fixture
def three(save):
    """One group of four with a single score, which makes equalized odds a plain lottery."""
    return save(TWO.replace("B,1/2", "tiny,1/2,4\nB,1/2"), "three.csv")


def test_a_gap_gives_the_same_shares_however_it_is_asked_for(run, two, save, tmp_path):
    table, said = run("allocate", two, "-k", 4, "--gap", "0.1", "--summary", tmp_path / "s.json")
    summary = json.loads((tmp_path / "s.json").read_text())
    assert (summary["efficiency"], summary["gap"]) == ("216/85", "1/10")
    assert "met to within 10.00%" in said and "violated" not in said
    for rule in ("eo_within(10%)", f"{save(OWN, 'own.py')}:within"):
        assert run("allocate", two, "-k", 4, "--rule", rule) == (table, said)
    for options in ({"gap": 0.1}, {"rule": eo_within(0.1)}):
        assert list(fairaxioms.allocate(two, 4, **options)["share_exact"]) == table["share_exact"]


def test_equal_opportunity_is_summarized_and_has_a_waiting_list(run, two):
    table, said = run("waitlist", two, "-k", 4, "--rule", "equal_opportunity", "--seed", 1)
    assert sum(map(int, table["selected"])) == 4 and "Equal opportunity is met exactly" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--gap", "5"), "from 0 to 1"),
        (("--gap", "-0.1"), "from 0 to 1"),
        (("--gap", "0,05"), "from 0 to 1"),
        (("--gap", ""), "from 0 to 1"),
        (("--gap", "0.1", "--rule", "greedy"), "cannot go with --rule"),
        (("--gap", "0", "--rule", "absent.py:rule"), "cannot go with --rule"),
        (("--min-group", "0"), "1 or more"),
    ],
)
def test_refusals(refused, two, options, cause):
    assert cause in refused("allocate", two, "-k", 4, *options)
    assert cause in refused("draw", two, "-k", 4, "--seed", 1, *options)


@pytest.mark.parametrize(
    "options", [{"gap": 2}, {"gap": 0.1, "rule": "uniform"}, {"min_group": 2.5}, {"min_group": "x"}]
)
def test_refusals_in_python(two, options):
    with pytest.raises(InputError, match=r"gap|min_group"):
        fairaxioms.draw(two, 4, 1, **options)


def test_a_waiting_list_takes_only_the_gaps_that_are_monotone(run, refused, two):
    for more in ((), ("--min-group", 2)):
        assert "not resource monotone" in refused("waitlist", two, "--seed", 1, "--gap", 0.1, *more)
    for gap, rule in ((0, "eo_ranked"), (1, "greedy")):
        ranks, _ = run("waitlist", two, "--seed", 1, "--gap", gap)
        assert ranks == run("waitlist", two, "--seed", 1, "--rule", rule)[0]


def test_leaving_a_tiny_group_out_gives_the_scores_their_effect_back(run, three):
    assert "--min-group N" in run("allocate", three, "-k", 5)[1]
    _, said = run("allocate", three, "-k", 5, "--min-group", 5)
    assert "fewer than 5 people: tiny (4 people)" in said and "no effect" not in said
    summary = fairaxioms.summarize(three, 5, min_group=5)
    assert summary.efficiency == Q(70, 31) + Q(1, 2)
    assert (summary.to_dict()["left_out"], summary.limiting_groups) == (["tiny"], ("B",))
    assert "none is left out" in run("allocate", three, "-k", 5, "--min-group", 4)[1]
    assert "the rule played no part" in run("allocate", three, "-k", 5, "--min-group", 9)[1]


def test_a_flat_group_that_stays_in_is_still_named(run, save):
    table = save(f"{TWO}flat,1/2,8\ntiny,1,1\ntiny,0,1\n")
    assert "Scores had no effect" in run("allocate", table, "-k", 5, "--min-group", 5)[1]


@pytest.mark.parametrize(
    ("command", "options", "recorded"),
    [
        ("draw", ("--gap", "0.1"), {"gap": "1/10"}),
        ("draw", ("--gap", "0"), {"gap": "0"}),
        ("draw", ("--gap", "0.1", "--min-group", 5), {"gap": "1/10", "left_out": ["tiny"]}),
        ("draw", ("--min-group", 2), {"min_group": 2}),
        ("waitlist", ("--min-group", 5), {"min_group": 5, "left_out": ["tiny"]}),
    ],
)
def test_records_say_what_was_conceded(run, refused, three, tmp_path, command, options, recorded):
    path = tmp_path / "r.json"
    made, _ = run(command, three, "-k", 5, "--seed", 1, "--record", path, *options)
    record = json.loads(path.read_text())
    assert record["format"] == 2 and record["built_in"]
    assert record["options"].items() >= recorded.items()
    again, said = run(command, three, "--verify", path)
    assert again == made and ("people: tiny" in said) == ("left_out" in recorded)
    assert "the record settles --" in refused(command, three, "--verify", path, *options)


@pytest.mark.parametrize(
    "change",
    [{"gap": "1/5"}, {"gap": "0.1"}, {"left_out": []}, {"left_out": ["A"]}, {"min_group": 3}],
)
def test_an_altered_concession_does_not_verify(three, tmp_path, change):
    path = tmp_path / "r.json"
    fairaxioms.draw(three, 5, 1, gap=0.1, min_group=5, record=path)
    record = json.loads(path.read_text())
    path.write_text(json.dumps({**record, "options": record["options"] | change}))
    with pytest.raises(fairaxioms.MismatchError):
        fairaxioms.verify(three, path)


def test_a_users_rule_divides_the_rest_and_verifies_without_its_code(run, three, save, tmp_path):
    rule, path = ("--rule", f"{save(OWN, 'own.py')}:even"), tmp_path / "r.json"
    made, _ = run("draw", three, "-k", 5, "--seed", 1, "--min-group", 5, "--record", path, *rule)
    assert set(made["share_exact"]) == {"1/4"}
    assert run("draw", three, "--verify", path)[0] == made


def test_a_users_rule_cannot_pass_for_a_gap(two):
    def impostor(instance, k):
        return eo_within(1)(instance, k)

    impostor.__name__ = "eo_within(1/10)"
    assert fairaxioms.summarize(two, 4, rule=impostor).rule == "eo_within(1/10) (not built in)"


@pytest.mark.parametrize("name", ["draw_gap", "waitlist_opportunity", "waitlist_min_group"])
def test_the_kept_records_still_verify(name):
    assert (
        fairaxioms.verify(KEPT / "table.csv", KEPT / "2" / f"{name}.json")["selected"].sum() == 20
    )


def test_a_gap_is_checked_against_its_claims_and_its_pasted_test_runs(cli):
    status, out, _ = cli("check", "eo_within(0.1)", "--axiom", "equalized_odds")
    assert status == 0 and "it uses the gap" in out
    pasted, out = {}, str(check(eo_within(0.1), axioms=["equalized_odds"], effort="quick"))
    exec(dedent(re.search(r"    from allocators.*\n        \)", out, re.DOTALL)[0]), pasted)
    (test,) = (found for name, found in pasted.items() if name.startswith("test_"))
    with pytest.raises(AssertionError, match="breaks equalized_odds"):
        test()


def test_the_page_of_a_draw_says_what_was_conceded(run, three, tmp_path):
    page = tmp_path / "page.html"
    run("draw", three, "-k", 5, "--seed", 1, "--gap", 0.1, "--min-group", 5, "--report", page)
    assert "tiny (4 people)" in page.read_text() and "10 percentage points" in page.read_text()


@pytest.mark.parametrize(
    ("options", "efficiency"),
    [
        ((), 682.850),
        (("--gap", 0.02), 746.118),
        (("--gap", 0.05), 782.119),
        (("--rule", "equal_opportunity"), 776.695),
        (("--rule", "greedy"), 797.847),
    ],
)
def test_compas_by_race(run, data_folder, tmp_path, options, efficiency):
    table, path = data_folder / "compas" / "compas-two-years.csv", tmp_path / "s.json"
    run("allocate", table, "-k", 1000, "--group", "race", *COMPAS, *options, "--summary", path)
    assert round(float(Q(json.loads(path.read_text())["efficiency"])), 3) == efficiency


def test_a_gap_has_the_same_name_in_a_child_process(cli, save):
    domain = save("from axioms import Domain\nfew = Domain(max_people=3)\n", "few.py")
    flags = ("--axiom", "feasibility", "--effort", "quick", "--domain", f"{domain}:few")
    assert cli("check", "eo_within(0.05)", *flags)[1].startswith("eo_within(1/20) ")
