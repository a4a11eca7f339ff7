"""Entries of a study that are valid in themselves, but would have no effect. Whoever wrote them expects one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from asd_vam.core.errors import listing
from asd_vam.core.text import folded
from asd_vam.recordings.names import stimulus_key
from asd_vam.recordings.options import ColumnMapping, OnsetRule
from asd_vam.recordings.readers.catalogue import GAZE_TABLE
from asd_vam.recordings.recording import Recording
from asd_vam.study.participant import Participant
from asd_vam.study.study import Stimulus, Study

# `init` drafts the length of the median showing, which differs a little from the video's.
_SAME_LENGTH_MS, _NEAR_LENGTH_SHARE = 100, 0.05


class IdleEntry(NamedTuple):
    text: str
    """What has no effect, and the remedy."""
    is_error: bool = True
    """False where a sound study can hold the entry, as for a site that has recorded nobody yet."""


def idle_entries(study: Study, participants: Sequence[Participant]) -> Iterator[IdleEntry]:
    """`participants` have their recordings."""
    for stimulus in study.stimuli:
        for entry in _of_stimulus(study, stimulus):
            yield entry._replace(text=f"{study.path}: '{stimulus.name}' {entry.text}")
    mapped: dict[ColumnMapping, list[Recording]] = defaultdict(list)
    ruled: dict[OnsetRule, list[Recording]] = defaultdict(list)
    for recording, setup in (pair for participant in participants for pair in participant.recordings):
        if setup.columns:
            mapped[setup.columns].append(recording)
        if setup.onset:
            ruled[setup.onset].append(recording)
    entries = [
        *_of_sites(study, participants),
        *(entry for mapping, recordings in mapped.items() for entry in _of_mapping(mapping, recordings)),
        *(entry for rule, recordings in ruled.items() for entry in _of_onset_rule(rule, recordings)),
    ]
    yield from (entry._replace(text=f"{study.path}: {entry.text}") for entry in entries)


def idle_length(stimulus: Stimulus, video_ms: float | None) -> IdleEntry | None:
    """Apart from the others, since only the opened file tells that it is a video, and how long."""
    if not (video_ms and stimulus.duration_ms) or abs(stimulus.duration_ms - video_ms) <= _SAME_LENGTH_MS:
        return None
    return IdleEntry(
        f"'{stimulus.name}' has duration_ms {stimulus.duration_ms:.0f}, but {stimulus.file} lasts {video_ms:.0f} ms, "
        f"and a video counts for its own length. Check that it is the video that was shown, then remove duration_ms. "
        f"To use only its beginning, cut a copy of the video there.",
        is_error=abs(stimulus.duration_ms - video_ms) > _NEAR_LENGTH_SHARE * video_ms,
    )


def _of_stimulus(study: Study, stimulus: Stimulus) -> Iterator[IdleEntry]:
    if stimulus.file:
        if stimulus.size_px:
            yield IdleEntry("has `size_px`, but its `file` gives its size. Remove `size_px`.")
        if stimulus.segment_ms and stimulus.votes:
            yield IdleEntry(
                "has `segment_ms`, which cuts only a stimulus without a `file`. Remove it. For a video, "
                "`train --set segment_ms=…` sets the length of the segments."
            )
        return
    needs_file = {
        "`scenes`": stimulus.scenes,
        "`masks`": stimulus.masks,
        "a region with `feature: true`": any(region.feature for region in stimulus.regions),
    }
    if given := [name for name, value in needs_file.items() if value]:
        yield IdleEntry(f"has {listing(given)}, which only a stimulus with a `file` can use. Add it, or remove that.")
    placements = {site.placement or study.placement or stimulus.placement for site in (study, *study.sites.values())}
    if "native" in placements and not stimulus.size_px:
        yield IdleEntry(
            "has `placement: native`, but its size is unknown, so it is taken to fill the screen. Add its `file`, or "
            "`size_px: [width, height]`.",
            is_error=False,
        )


def _of_sites(study: Study, participants: Sequence[Participant]) -> Iterator[IdleEntry]:
    listed = {folded(participant.site): participant.site for participant in participants if participant.site}
    undeclared = listed.keys() - set(map(folded, study.sites))
    for name, site in study.sites.items() if participants else ():
        if not site.recordings and folded(name) not in listed:
            yield IdleEntry(
                f"nobody is read with the site '{name}': it has no `recordings`, and the sites in {study.participants} "
                f"are {listing(listed.values())}. Give it `recordings`, or use its name in the `site` column.",
                is_error=not listed or bool(get_close_matches(folded(name), undeclared, cutoff=0.85)),
            )


def _of_mapping(mapping: ColumnMapping, recordings: Sequence[Recording]) -> Iterator[IdleEntry]:
    unused = mapping.given_keys.difference(*(recording.mapped_keys for recording in recordings))
    formats = listing(dict.fromkeys(recording.format for recording in recordings))
    if "time" in unused:
        yield IdleEntry(
            f"no recording is read through the columns under `columns:`. They are read as {formats}. If that is not "
            f"meant, check the names of the time and gaze columns.",
            is_error=False,
        )
    elif unused:
        given = listing(
            f"{key}: {value}" for key, value in mapping.model_dump(mode="json", include=set(unused)).items()
        )
        yield IdleEntry(
            f"under `columns:`, these change nothing in the recordings ({formats}): {given}. Check the spelling of a "
            f"column's name, or remove them. Units and marks of lost gaze apply only with `time` and the gaze columns."
        )
    elif mapping.duration_unit and not mapping.duration:
        yield IdleEntry("`columns:` has `duration_unit`, but no `duration`. Name that column, or remove the unit.")
    if mapping.file_name and not re.compile(mapping.file_name).groupindex.keys() & {
        "participant",
        "stimulus",
        "recording",
    }:
        yield IdleEntry(
            "`file_name` under `columns:` takes nothing from the name. Give it a group such as `(?P<participant>…)` "
            "or `(?P<stimulus>…)`."
        )


def _of_onset_rule(rule: OnsetRule, recordings: Sequence[Recording]) -> Iterator[IdleEntry]:
    has_patterns = rule.pattern or rule.end_pattern or rule.name_pattern
    if has_patterns and all(recording.format == GAZE_TABLE for recording in recordings):
        yield IdleEntry(
            "the patterns under `onset:` change nothing, since a gaze table's time starts at the onset. They serve "
            "only for other exports, when the model screens.",
            is_error=False,
        )
    shown = {stimulus_key(showing.stimulus) for recording in recordings for showing in recording.showings}
    if rule.stimulus and stimulus_key(rule.stimulus) not in shown:
        yield IdleEntry(
            f"`stimulus: {rule.stimulus}` under `onset:` changes nothing, since the exports name their stimuli. To use "
            f"another name for one, add the export's name to its `aliases`.",
            is_error=False,
        )
