"""`importance`: each group's ranking of the features."""

from pathlib import Path
from typing import Any

from asd_vam.core.files import check_writable
from asd_vam.core.parallel import ALL_CORES
from asd_vam.reports.research.importance import write_importance_report
from asd_vam.research.importance import Importance, rank_features
from asd_vam.study.study import read_study
from asd_vam.training.experiment import prepare
from asd_vam.workflows.choices import resolve
from asd_vam.workflows.tables import write_table


def importance(
    study: Path | str, out: Path | str | None = None, *, where: str | None = None, jobs: int = ALL_CORES, **choices: Any
) -> Importance:
    """With `out`, writes `importance.csv`, `differences.csv`, `importance.svg` and `importance.pdf` there."""
    if out is not None:
        check_writable(Path(out))
    ranked = rank_features(prepare(read_study(study), *resolve(**choices), where=where, jobs=jobs), jobs)
    if out is not None:
        tests = ranked.differences[["feature", "p_value"]]
        write_table(Path(out, "importance.csv"), ranked.table.merge(tests, "left", on="feature"), ranked.marks)
        write_table(Path(out, "differences.csv"), ranked.differences, ranked.marks)
        write_importance_report(Path(out, "importance.pdf"), ranked)
    return ranked
