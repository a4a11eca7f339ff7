"""The one way from a person's gaze to a result. Screening, validation and `check` all come through here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asd_vam.core.language import Message, message
from asd_vam.core.records import Floats, Integers
from asd_vam.gaze.atlas import Atlas
from asd_vam.gaze.gaze import Gaze
from asd_vam.gaze.maps import Maps
from asd_vam.scoring.evidence import VOTES, Evidence, evidence_of
from asd_vam.scoring.gates import Findings, first_reason, lapse_reason
from asd_vam.scoring.limits import Limits, age_reason
from asd_vam.scoring.measures import MEASURES, measure
from asd_vam.scoring.records import Repaired
from asd_vam.scoring.repair import repaired
from asd_vam.scoring.rule import Rule, Tally
from asd_vam.scoring.shares import FACE_PARTS, doubted_regions, face_parts_doubt
from asd_vam.scoring.strength import Ratio


@dataclass(frozen=True, eq=False)
class Assessment:
    found: Repaired
    evidence: Evidence
    rule: Rule
    reasons: tuple[Message, ...]
    """Why there is no label."""
    tally: Tally | None
    """None without a label."""
    measures: dict[str, float | None]
    """Of the gaze as recorded, corrected by its targets alone."""

    @cached_property
    def score(self) -> float | None:
        return self.tally.scale.score_of(self.tally.total) if self.tally else None

    @property
    def is_case(self) -> bool:
        return self.tally is not None and _is_case(self.tally)

    @property
    def ratio(self) -> Ratio | None:
        return self.tally.scale.strength.ratio(self.tally.total) if self.tally and self.tally.scale.strength else None

    @property
    def margins(self) -> Floats:
        """(segment,): how far each segment's evidence lies above the usual; NaN where it does not vote."""
        usual = next(part.usual for part in self.rule.scale.parts if part.name == VOTES) if self.rule.scale else np.nan
        return np.asarray(self.evidence.parts[VOTES] - usual)

    @cached_property
    def doubted_regions(self) -> dict[str, Message]:
        return doubted_regions(self.found)

    @property
    def regions(self) -> dict[str, float]:
        """The shares of gaze that can be trusted. A recording that got no label has none."""
        shares = {MEASURES[name].region: value for name, value in self.measures.items()} if self.tally else {}
        return {
            name: share
            for name, share in shares.items()
            if name and share is not None and name not in self.doubted_regions
        }

    def refused(self, *reasons: Message) -> "Assessment":
        return replace(self, reasons=(*reasons, *self.reasons), tally=None) if reasons else self


def assess(gaze: Gaze, maps: Maps, rule: Rule, age_years: float | None = None) -> Assessment:
    """Of repeated showings, the first that gets a label counts, unless a later one gets the other."""
    rounds = [_assessed(one, maps, rule) for one in (gaze, *gaze.repeats)]
    labelled = [one for one in rounds if one.tally]
    chosen = (labelled or rounds)[0]
    if len({one.is_case for one in labelled}) > 1:
        chosen = chosen.refused(message("showings_disagree", count=len(labelled)))
    measures = measure(chosen.found.recorded, maps)
    if face_parts_doubt(chosen.found.recorded, chosen.found.calibration):
        measures |= {name: None for name, one in MEASURES.items() if one.region in FACE_PARTS}
    return replace(chosen, measures=measures).refused(*filter(None, [age_reason(age_years, rule.limits)]))


def _assessed(gaze: Gaze, maps: Maps, rule: Rule) -> Assessment:
    found = repaired(gaze, maps.crowd, rule.repair)
    evidence, tally = tallied(found.mended, maps, rule)
    reason = first_reason(Findings(found, rule.repair, rule.limits, evidence))
    if reason or tally is None:
        return Assessment(found, evidence, rule, (reason or message("no_cutoff"),), None, {})
    if found.with_lapse and found.lapse:
        # The lapse may be the child's own way of looking, so leaving it out must not decide the label.
        whole_evidence, whole = tallied(found.with_lapse.mended, maps, rule)
        # A lapse pulls towards the case group, and its edges are unsure, so the rest must be a clear case to be one.
        is_unclear = _is_case(tally) and tally.interval[0] <= tally.scale.cutoff and rule.repair.mends_lapses
        reason = lapse_reason(found.lapse) if is_unclear or (whole and _is_case(whole) != _is_case(tally)) else None
        if whole and not rule.repair.mends_lapses:
            found, evidence, tally = found.with_lapse, whole_evidence, whole
    elif found.lapse and _is_case(tally):
        # A slighter lapse stays in the score, since autistic people have them too. But it alone makes nobody a case.
        _, rest = tallied(found.lapse.left_out_of(found.mended), maps, rule)
        reason = lapse_reason(found.lapse) if rest and not _is_case(rest) else None
    if rule.repair.examines and _halves_disagree(tally, rule.limits):
        reason = reason or message("halves_disagree")
    return Assessment(found, evidence, rule, (), tally, {}).refused(*filter(None, [reason]))


def tallied(mended: Gaze, maps: Maps, rule: Rule) -> tuple[Evidence, Tally | None]:
    evidence = evidence_of(mended, maps, rule.vote, [part.name for part in rule.scale.parts] if rule.scale else [])
    if rule.scale is None:
        return evidence, None
    return evidence, Tally.of(evidence, rule.scale, rule.vote, _blocks(maps.atlas, mended, rule.block_ms))


def _blocks(atlas: Atlas, gaze: Gaze, block_ms: float) -> Integers:
    """(segment,): a stretch of a video or a whole picture, numbered in the order that this person saw them."""
    began_ms = np.zeros(len(atlas.timelines))
    began_ms[[one.stimulus for one in gaze.showings]] = gaze.began_ms
    return np.unique(began_ms[atlas.stimulus] + atlas.start_ms // block_ms * block_ms, return_inverse=True)[1]


def _is_case(tally: Tally) -> bool:
    return tally.scale.score_of(tally.total) > tally.scale.cutoff


def _halves_disagree(tally: Tally, limits: Limits) -> bool:
    """As when a parent's eyes were tracked for part of the time: each part is clear, and they point opposite ways."""
    cuts = {round(share * tally.blocks) for share in limits.halves_cuts}
    for cut in (cut for cut in cuts if limits.blocks_in_a_half <= cut <= tally.blocks - limits.blocks_in_a_half):
        early, late = tally.part_of(slice(cut)), tally.part_of(slice(cut, None))
        error = np.hypot(early.standard_error, late.standard_error)
        limit = limits.halves_t * (1 + limits.halves_few_blocks / tally.blocks)
        apart = abs(early.scale.score_of(early.total) - late.scale.score_of(late.total))
        is_clear = apart > limits.halves_apart and abs(early.total - late.total) > limit * error
        if is_clear and _is_case(early) != _is_case(late):
            return True
    return False
