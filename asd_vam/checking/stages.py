"""How far a study has come on the way from norms to a model of two groups, and whom it should record next."""

from typing import Literal

from asd_vam.core.language import Message, message
from asd_vam.core.records import Record
from asd_vam.model.model import NEEDED_PEOPLE
from asd_vam.model.validation import AmongAlike
from asd_vam.scoring.scorer import NEEDED_FOR_NORMS
from asd_vam.study.setup import Groups


class Stage(Record):
    groups: Groups
    references: int
    """People with a sound recording."""
    cases: int

    @property
    def name(self) -> Literal["recording", "norms", "trying_norms", "two_groups"]:
        if min(self.references, self.cases) >= NEEDED_PEOPLE:
            return "two_groups"
        if self.references < NEEDED_FOR_NORMS:
            return "recording"
        return "trying_norms" if self.cases else "norms"

    def text(self) -> str:
        reference, case = self.groups.trained
        norms = "`asd-vam train STUDY --norms --out norms.vam`"
        advice = {
            "recording": f"Before stage 1. Norms need {NEEDED_FOR_NORMS} {reference}: record at least "
            f"{NEEDED_FOR_NORMS - self.references} more.",
            "norms": f"Stage 1 of 3: enough for norms. Make them with {norms}.",
            "trying_norms": f"Stage 2 of 3: enough for norms, and to try them. Make them with {norms}, then run "
            f"`asd-vam evaluate STUDY --model norms.vam`. A model of two groups needs at least "
            f"{NEEDED_PEOPLE - self.cases} more {case}.",
            "two_groups": "Stage 3 of 3: enough to try a model of two groups, with `asd-vam train STUDY`. Its card "
            "says whether it may give labels.",
        }
        return f"Sound recordings: {self.references} {reference}, {self.cases} {case}. {advice[self.name]}"


def whom_to_record(alike: AmongAlike, groups: Groups) -> Message:
    """What would mend groups that do not overlap."""
    labels = {"reference": groups.reference, "case": groups.case}
    if alike.confound == "age" and alike.ages_years:
        (reference_from, reference_to), (case_from, case_to) = (alike.ages_years[label] for label in groups.trained)
        ages = {"reference_from": reference_from, "reference_to": reference_to, "case_from": case_from}
        return message("card_mend_age", **labels, **ages, case_to=case_to)
    if alike.confound == "sex" and alike.rarer_sex:
        return message(f"card_mend_sex_{alike.rarer_sex}", **labels)
    return message(f"card_mend_{alike.confound if alike.confound in ('site', 'error') else 'all'}", **labels)
