"""`plan`: how many children to record."""

from asd_vam.core.yaml_files import as_record
from asd_vam.research.planning import Assumptions, Plan, plan_study


def plan(
    *,
    auc: float = 0.8,
    sensitivity: float = 0.7,
    specificity: float = 0.75,
    width: float = 0.2,
    auc_width: float | None = None,
    sensitivity_width: float | None = None,
    specificity_width: float | None = None,
    inconclusive_cases: float = 0.25,
    inconclusive_references: float = 0.1,
    references_per_case: float = 1,
    assurance: float = 0.8,
    cases: int | None = None,
) -> Plan:
    """Say how many children to record for norms, and for 95% intervals of a given width. Returns the numbers.

    Args:
        auc: The AUC that you expect.
        sensitivity: The one that you expect, in 0..1.
        specificity: The one that you expect, in 0..1.
        width: Of each interval, from end to end: 0.2 is about 0.1 either way.
        auc_width: In place of `width`, for the AUC.
        sensitivity_width: In place of `width`, for sensitivity.
        specificity_width: In place of `width`, for specificity.
        inconclusive_cases: The share of autistic children who will get no score.
        inconclusive_references: The same for the comparison children.
        references_per_case: Comparison children recorded for each autistic child.
        assurance: The chance, for each interval, that it comes out no wider than wanted.
        cases: Say instead what this many autistic children would give.

    Example:
        >>> planned = asd_vam.plan(auc=0.75, width=0.25, references_per_case=2)
        >>> print(planned.cases, planned.references)
    """
    widths = {"auc_width": auc_width, "sensitivity_width": sensitivity_width, "specificity_width": specificity_width}
    assumed = {
        "auc": auc,
        "sensitivity": sensitivity,
        "specificity": specificity,
        **{name: width if given is None else given for name, given in widths.items()},
        "inconclusive_cases": inconclusive_cases,
        "inconclusive_references": inconclusive_references,
        "references_per_case": references_per_case,
        "assurance": assurance,
    }
    return plan_study(as_record(Assumptions, assumed, "The plan (shares go from 0 to 1)"), cases)
