from dataclasses import replace

import numpy as np
import pytest

from asd_vam.study.duplicates import find_mix_ups, gaze_digest
from tests.recordings.formats import fixation_table, plain_table, read, simulate, text


def mix_ups(recordings):
    return [found.message for found in find_mix_ups(recordings)]


def gaze_of(seed):
    return simulate(np.random.default_rng(seed).uniform((100, 100), (1500, 800), (30, 2)))


def recorded(table, id):
    return read(text(table.assign(participant=id)), f"{id}.csv")


COPIES = {
    "three rows cut": lambda table: table[3:],
    "the last half, from zero": lambda table: table[600:].assign(time_ms=table.time_ms - 6000),
    "another stimulus name": lambda table: table.assign(stimulus="other"),
    "half the rate": lambda table: table[::2],
    "rounded otherwise": lambda table: table.assign(x_px=table.x_px + 0.6),
}


@pytest.mark.parametrize("change", COPIES)
def test_a_changed_copy_is_known(change):
    table, other = plain_table(gaze_of(1)), plain_table(gaze_of(2))
    (found,) = find_mix_ups([recorded(table, "A"), recorded(other, "B"), recorded(COPIES[change](table), "C")])
    assert (found.positions, found.message.code) == ((0, 2), "recording_under_two_ids")
    assert all(name in found.message.text("pt-BR") for name in ("A.csv", "C.csv"))


def test_a_list_of_fixations_is_known_for_a_copy_of_its_samples():
    gaze = gaze_of(1)
    found = mix_ups([recorded(plain_table(gaze), "A"), recorded(fixation_table(gaze), "B")])
    assert [one.code for one in found] == ["recording_under_two_ids"]


def test_one_id_on_the_same_and_on_different_gaze():
    first, second = recorded(plain_table(gaze_of(1)), "A"), recorded(plain_table(gaze_of(2)), "a")
    assert [one.code for one in mix_ups([first, first])] == ["recording_given_twice"]
    assert [one.code for one in mix_ups([first, second])] == ["id_on_two_recordings"]


def test_the_same_path_later_and_to_one_side_is_no_copy():
    table = plain_table(gaze_of(1))
    other = table.assign(time_ms=table.time_ms + 1000, x_px=table.x_px - 40)
    assert not mix_ups([recorded(table, "A"), recorded(other, "B")])


def test_a_stuck_tracker_and_no_gaze_are_no_copies():
    table = plain_table(gaze_of(1)).assign(x_px=800, y_px=450)
    stuck = [recorded(table, "A"), recorded(table, "B")]
    assert not mix_ups([*stuck, replace(stuck[0], participant="C", showings=())])


def test_the_digest_that_models_store_keeps_its_value():
    table = plain_table(gaze_of(1))
    assert gaze_digest(recorded(table.assign(x_px=table.time_ms / 10 + 100, y_px=400), "A")) == "cd485adba80c6299"
