"""From 3 to 6 s the case group looks to the right, and all through the clip older children do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import asd_vam
from asd_vam.core.errors import InputError
from asd_vam.research.measures.covariates import covariate_names
from asd_vam.research.measures.differences import by_site, from_reference
from asd_vam.research.measures.measurements import measurements_of
from asd_vam.research.measures.moments import moments
from tests.cohorts import CLIP_MS, clip_gaze, people_table, write_study

RIGHT = "measure == 'share' and region == 'right'"


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    rng = np.random.default_rng(0)
    people = people_table(12, rng, ("TD", "ASD", "DD")).assign(name="Ana", value=7, ward="east")
    people.loc[people["group"] == "DD", "age_years"] += 3
    people.loc[0, "sex"] = None
    gaze = []
    for row in people.itertuples():
        usual, right = clip_gaze(row.participant, (row.age_years - 3) / 7, rng), clip_gaze(row.participant, 1, rng)
        gaze.append(usual.mask(usual["time_ms"].between(3000, 5999) & (row.group == "ASD"), right))
    stimulus = {
        "name": "clip",
        "duration_ms": CLIP_MS,
        "segment_ms": 250,
        "regions": [{"name": "right", "rectangle": [0.5, 0, 0.5, 1]}],
        "windows": [{"name": "middle", "start_ms": 3000, "end_ms": 6000}],
    }
    folder = write_study(
        tmp_path_factory.mktemp("planted"), people, pd.concat(gaze), [stimulus], groups={"others": ["DD"]}
    )
    return asd_vam.measures(folder, jobs=1)


def with_columns(measured, **cells):
    """Each keyword is a function of a participant."""
    rows = [
        replace(row, columns=row.columns | {name: cell(row) for name, cell in cells.items()})
        for row in measured.participants
    ]
    return replace(measured, participants=rows)


def test_the_planted_moment_is_found_and_its_window_differs(found):
    moment = found.moments.query(f"{RIGHT} and group == 'ASD'")
    assert len(moment) == 1
    assert [moment["start_ms"].item(), moment["end_ms"].item()] == pytest.approx([3000, 6000], abs=500)
    assert moment["mean"].item() > 0.9 > 0.4 > moment["against_mean"].item()
    window = found.differences.query(f"{RIGHT} and group == 'ASD' and window == 'middle'").iloc[0]
    assert window["mean"] == pytest.approx(1, abs=0.02)
    assert window["p_holm"] < 0.001


def test_a_relation_is_found_within_a_group(found):
    rows = found.relations.query(f"{RIGHT} and window.isna()").set_index(["column", "group"])
    assert set(rows.index) == {("age_years", "TD"), ("age_years", "ASD"), ("age_years", "DD"), ("cars", "ASD")}
    assert rows.loc[("age_years", "TD"), "ci_low"] > 0 > rows.loc[("cars", "ASD"), "ci_low"]


def test_a_third_group_is_tested_against_the_case_group_too(found):
    row = found.differences_from_case.query(f"{RIGHT} and window == 'middle'").iloc[0]
    assert (row["group"], row["case_mean"]) == ("DD", pytest.approx(1, abs=0.02))
    assert row["ci_high"] < 0
    assert not found.differences.duplicated(["measure", "region", "window", "group"]).any()


def test_adjusting_removes_the_difference_that_is_all_age_and_names_who_is_left_out(found):
    adjusted = measurements_of(found.measured, ["age_years", "sex", "site"])
    before, after = (
        tables.differences.query(f"{RIGHT} and window.isna()").set_index("group") for tables in (found, adjusted)
    )
    assert before.loc["DD", "p_holm"] < 0.001 < 0.05 < after.loc["DD", "p_value"]
    assert after.loc["ASD", "p_value"] < 0.001
    assert after.loc["DD", "adjusted_for"] == "age_years, sex, site"
    assert "child-000" in adjusted.cautions[0]
    pairs = [set(tables.moments.query("against == 'TD'")["group"]) for tables in (found, adjusted)]
    assert pairs == [{"ASD", "DD"}, {"ASD"}]


def test_a_site_has_the_differences_of_its_own_people(found):
    measured = found.measured
    north = frozenset(person for person in measured.compared if measured.participants[person].site == "north")
    alone = from_reference(replace(measured, compared=north, everyone=north), [])
    np.testing.assert_allclose(by_site(measured, []).query("site == 'north'")["hedges_g"], alone["hedges_g"])


def test_groups_from_different_sites_are_not_said_to_have_no_moment(found):
    rows = [replace(row, site=row.group) for row in found.measured.participants]
    table, notes = moments(replace(found.measured, participants=rows), [])
    assert table.empty
    assert "were not tested" in notes[0]


@pytest.mark.parametrize(
    ("typed", "problem"), [("height", "It has: .*cars"), ("cars", "0 of the 12 TD have"), ("age,clinic", "tells each")]
)
def test_what_cannot_be_adjusted_for_is_refused(found, typed, problem):
    rows = with_columns(found.measured, clinic=lambda row: row.group).participants
    assert covariate_names(" Age, SEX,ward,", rows, found.groups) == ("age_years", "sex", "ward")
    with pytest.raises(InputError, match=problem):
        covariate_names(typed, rows, found.groups)


def test_the_people_keep_their_columns_but_not_their_names(found):
    assert {"cars", "ward", "table_value"} <= set(found.people)
    assert "Ana" not in found.people.to_csv()
    assert len(found.table.merge(found.people)) == len(found.table)
    assert len(repr(found)) < 1000
