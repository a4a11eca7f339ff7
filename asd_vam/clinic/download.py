"""All of a day's reports and their table, as one file."""

import io
import zipfile
from collections.abc import Mapping

from asd_vam.clinic.results_table import TABLE, row_of, table_bytes
from asd_vam.model.model import Model
from asd_vam.reports.child.screening_report import render_report
from asd_vam.reports.clinic import Clinic
from asd_vam.screening.result import Result


def zip_of(results: Mapping[str, Result], model: Model, clinic: Clinic) -> bytes:
    """`results` are by their reports' names."""
    content, rows = io.BytesIO(), []
    with zipfile.ZipFile(content, "w") as archive:
        for name, result in results.items():
            archive.writestr(name, render_report(result, model, clinic))
            # The page's language may have changed since the screening.
            reason = " ".join(reason.text(clinic.language) for reason in result.reasons)
            rows.append(row_of(result.model_dump(mode="json") | {"reason": reason}, name, clinic.language))
        archive.writestr(TABLE, table_bytes(rows))
    return content.getvalue()
