"""`asd-vam screen`: a report for every child in some exports."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

from asd_vam.clinic.children import by_child, doubts, screen_child, stray_error, strays
from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.clinic.results_folder import ResultsFolder
from asd_vam.clinic.results_table import TABLE
from asd_vam.clinic.roster import Roster
from asd_vam.clinic.screenings import Screenings, noting_failure, warn
from asd_vam.clinic.viewings import viewings_of
from asd_vam.core.errors import CodedError
from asd_vam.core.language import translate
from asd_vam.core.progress import track
from asd_vam.model.file import load_model
from asd_vam.model.model import Model
from asd_vam.recordings.export import read_export, read_upload
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.recording import Recording
from asd_vam.reports.child.many_reports import render_reports
from asd_vam.screening.screen import choose_setup

if TYPE_CHECKING:
    import pandas as pd


def screen(
    model: Path | str | Model,
    recordings: Sequence[Path | str | pd.DataFrame] | Path | str | pd.DataFrame,
    out: Path | str | None = None,
    *,
    participants: Path | str | None = None,
    age_years: float | None = None,
    name: str | None = None,
    sex: str | None = None,
    language: str | None = None,
    paper: str | None = None,
    site: str | None = None,
    clinic: Path | str | None = None,
    overwrite: bool = False,
) -> Screenings:
    """Screen every child in some exports, and write each one's PDF, JSON and row of results.csv.

    All recordings under one id are one child's, and get one result. A bad file does not stop the others.

    Args:
        model: A `.vam` file, or what `load_model` or `train` returned.
        recordings: Eye-tracker exports, or DataFrames with the columns of a plain gaze table. One needs no list.
        out: The folder to write to. Several runs may share it, even at once. Without it, nothing is written.
        participants: A table with `participant`, and any of `age_years`, `sex` and `name`.
        age_years: For one child, this overrides the table. For several, it fills the table's gaps.
        name: The child's name, for the report. Refused where the files hold several children.
        sex: `F` or `M`; used as `age_years` is.
        language: `en` (the default) or `pt-BR`. Overrides the clinic file, as `paper` and `site` do.
        paper: `A4` (the default) or `Letter`.
        site: The model's site whose screen and export match yours.
        clinic: The clinic file: letterhead, language, paper, prevalence and screen.
        overwrite: Replace earlier reports of the same ids. Without it, those children become failures.

    Returns:
        The results, their reports, the `evidence` per segment, and any failures and warnings.

    Raises:
        InputError: The model, the table, the clinic file, the folder or an option is bad. Nothing has been written.

    Example:
        >>> done = asd_vam.screen("model.vam", ["P01.tsv"], "reports", age_years=3.5)
        >>> [(result.participant, result.label) for result in done.results]
        [('P01', 'TD')]
    """
    choices = read_clinic(Path(clinic) if clinic else None, language=language, paper=paper, site=site)
    roster = Roster(Path(participants) if participants else None, name, age_years, sex)
    loaded = model if isinstance(model, Model) else load_model(model)
    if site and not any(setup.site for setup in loaded.info.setups):
        raise CodedError("clinic_no_sites", site=site)
    setup = choose_setup(loaded, choices.site, choices.screen)
    done, spoken = Screenings(_timelines=loaded.info.timelines), choices.language
    # pandas is slow to import, and a caller who has a DataFrame has imported it.
    is_one = isinstance(recordings, str | PathLike) or hasattr(recordings, "to_csv")
    sources = list(cast("Sequence[Path | str | pd.DataFrame]", [recordings] if is_one else recordings))
    read = _recordings_in(sources, setup.read_options, done)
    found = [viewing for recording in read for viewing in viewings_of(loaded, recording)]
    children, mix_ups = by_child(found), doubts(loaded, found)
    warn(done, roster.warnings({key: theirs[0].participant for key, theirs in children.items()}), spoken)
    warn(done, (mix_up.message for mix_up in mix_ups), spoken)
    folder = None if out is None else ResultsFolder(Path(out), spoken, overwrite=overwrite)
    out = Path(out or "")
    if folder and (children or out.is_dir()):
        folder.check_writable()
    results = []
    for key, theirs in track(children.items(), translate("clinic_screening", spoken), len(children)):
        done.failures += map(stray_error, strays(loaded, theirs))
        with noting_failure(done, out):
            if folder:
                folder.report_path(theirs[0].participant)
            child = roster.child(key, alone=len(children) == 1)
            their_mix_ups = [mix_up for mix_up in mix_ups if any(found[at] in theirs for at in mix_up.positions)]
            results.append(screen_child(loaded, theirs, child, setup, spoken, their_mix_ups))
    if folder is None:
        done.results += results
        return done
    for result, pdf in zip(results, render_reports(results, loaded, choices), strict=True):
        with noting_failure(done, out):
            done.reports.append(folder.add(result, pdf))
            done.results.append(result)
            with suppress(OSError):  # tried again at the end
                warn(done, folder.update_table(), spoken)
    if out.is_dir():
        try:
            warn(done, folder.update_table(), spoken)
        except OSError as error:
            code = "clinic_table_busy" if done.reports else "clinic_cannot_use_file"
            done.failures.append(CodedError(code, file=str(out / TABLE), problem=error.strerror or ""))
    return done


def _recordings_in(
    sources: Sequence[Path | str | pd.DataFrame], options: ReadOptions, done: Screenings
) -> Iterator[Recording]:
    """A file that is named twice is read once."""
    paths = [Path(source) for source in sources if isinstance(source, str | PathLike)]
    for path in {path.resolve(): path for path in paths}.values():
        with noting_failure(done, path):
            yield from read_export(path, options, checked=False)
    for number, table in enumerate((source for source in sources if not isinstance(source, str | PathLike)), 1):
        with noting_failure(done, Path(name := f"DataFrame {number}")):
            text = table.to_csv(index=any(table.index.names))
            yield from read_upload(name, text.encode(), options, checked=False)
