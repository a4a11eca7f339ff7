"""`cohort`: the participant flow, and the table of groups and subgroups."""

from pathlib import Path

from asd_vam.model.model import marks
from asd_vam.reports.research.cohort import write_cohort_report
from asd_vam.research.cohort import CohortDescription, flow_table, group_table, thesis_subgroups
from asd_vam.study.study import read_study
from asd_vam.training.experiment import people_without_features, require_identities
from asd_vam.workflows.tables import write_table


def cohort(study: Path | str, out: Path | str | None = None, *, where: str | None = None) -> CohortDescription:
    """With `out`, writes `flow.csv`, `cohort.csv` and `cohort.pdf` there."""
    described = read_study(study)
    require_identities(described)
    people = people_without_features(described, where)
    subgroups = thesis_subgroups(people.persons, described.groups)
    description = CohortDescription(
        name=described.name,
        marks=marks(described.simulated),
        groups=described.groups,
        flow=flow_table(people.cohort),
        subgroups=subgroups,
        table=group_table(people.persons, described.groups, subgroups),
    )
    if out is not None:
        write_table(Path(out, "flow.csv"), description.flow, description.marks)
        write_table(Path(out, "cohort.csv"), description.table, description.marks)
        write_cohort_report(Path(out, "cohort.pdf"), description)
    return description
