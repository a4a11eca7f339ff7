"""The command plan."""

from typing import Annotated

import typer
from typer import Option

app = typer.Typer()
OwnWidth = Annotated[float | None, Option(help="In place of --width, for this figure.")]


@app.command()
def plan(
    auc: Annotated[float, Option(help="The AUC that you expect.")] = 0.8,
    sensitivity: Annotated[float, Option(help="The one that you expect (0..1).")] = 0.7,
    specificity: Annotated[float, Option(help="The one that you expect (0..1).")] = 0.75,
    width: Annotated[float, Option(help="Of each 95% interval, from end to end: 0.2 is about 0.1 either way.")] = 0.2,
    auc_width: OwnWidth = None,
    sensitivity_width: OwnWidth = None,
    specificity_width: OwnWidth = None,
    inconclusive_cases: Annotated[float, Option(help="The share of autistic children without a score.")] = 0.25,
    inconclusive_references: Annotated[float, Option(help="The same for the comparison children.")] = 0.1,
    references_per_case: Annotated[float, Option(help="Comparison children for each autistic child.")] = 1,
    assurance: Annotated[float, Option(help="The chance that an interval is no wider than wanted.")] = 0.8,
    cases: Annotated[int | None, Option(help="Say instead what this many autistic children would give.")] = None,
) -> None:
    """Say how many children to record: for norms, and for intervals of a given width."""
    from asd_vam.workflows.plan import plan

    planned = plan(
        auc=auc,
        sensitivity=sensitivity,
        specificity=specificity,
        width=width,
        auc_width=auc_width,
        sensitivity_width=sensitivity_width,
        specificity_width=specificity_width,
        inconclusive_cases=inconclusive_cases,
        inconclusive_references=inconclusive_references,
        references_per_case=references_per_case,
        assurance=assurance,
        cases=cases,
    )
    print(f"Stage 1: norms. Record {planned.references_for_norms} typical children, then run `asd-vam train --norms`.")
    print("Stage 2: try the norms on each diagnosed child as they come, with `asd-vam evaluate --model`.")
    print(f"Stage 3: a model of two groups. It needs about {planned.cases_for_labels} autistic children at the least.")
    print("\nTo know that model's accuracy well takes many more.")
    print(f"{'With' if cases else 'Record'} {planned.cases} autistic and {planned.references} comparison children.")
    print(f"That allows for {inconclusive_cases:.0%} and {inconclusive_references:.0%} of them being inconclusive.\n")
    print("Figure       Expected  Usual interval  Wanted width  Chance of it  Needed for it")
    for row in planned.table.itertuples():
        print(
            f"{row.figure:13}{row.expected:<10.2f}{row.ci_low:.2f} to {row.ci_high:<8.2f}{row.wanted_width:<14g}"
            f"{row.chance:<14.0%}{row.cases_needed} and {row.references_needed}"
        )
    print("\nThis says how exactly the accuracy will be known, not how high it will be.")
