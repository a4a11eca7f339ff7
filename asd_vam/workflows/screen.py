"""`asd-vam screen`: a report for every child in some exports."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from asd_vam.clinic.children import by_child, doubts, screen_child, stray_error, strays
from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.clinic.details import child_of
from asd_vam.clinic.results_folder import ResultsFolder
from asd_vam.clinic.results_table import TABLE
from asd_vam.core.errors import CodedError, InputError, listing
from asd_vam.core.language import Language, Message, message, translate
from asd_vam.core.progress import track
from asd_vam.gaze.export import read_export
from asd_vam.gaze.recording import Recording
from asd_vam.model.file import load_model
from asd_vam.reports.screening_report import render_report
from asd_vam.screening.result import Child, Result
from asd_vam.screening.screen import choose_setup
from asd_vam.study.participant import Participant
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.participants import read_participants

_log = logging.getLogger(__name__)


@dataclass
class Screenings:
    results: list[Result] = field(default_factory=list)
    """One for each child."""
    reports: list[Path] = field(default_factory=list)
    """The PDF of each result. Its JSON lies beside it."""
    failures: list[InputError] = field(default_factory=list)
    """One for each file, recording or child that got no report."""
    warnings: list[Message] = field(default_factory=list)
    """Each is also logged as it arises: a mix-up of recordings, before any report is written."""


def screen(
    model: Path | str,
    recordings: Sequence[Path | str],
    out: Path | str,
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
        model: A `.vam` file.
        recordings: Eye-tracker exports.
        out: The folder to write to. Several runs may share it, even at once.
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
        The results, their reports, and any failures and warnings.

    Raises:
        InputError: The model, the table, the clinic file or an option is bad. Nothing has been written.

    Example:
        >>> done = asd_vam.screen("model.vam", ["P01.tsv"], "reports", age_years=3.5)
        >>> [(result.participant, result.label) for result in done.results]
        [('P01', 'TD')]
    """
    out, participants = Path(out), Path(participants) if participants else None
    choices = read_clinic(Path(clinic) if clinic else None, language=language, paper=paper, site=site)
    given = child_of("--age-years" if age_years is not None else "--name", name, age_years, sex)
    loaded = load_model(model)
    setup = choose_setup(loaded, choices.site, choices.screen)
    table = {participant_key(row.id): row for row in read_participants(participants, None)} if participants else {}
    done, spoken = Screenings(), choices.language
    found: list[Recording] = []
    for path in {path.resolve(): path for path in map(Path, recordings)}.values():
        with _noting_failure(done, path):
            found += read_export(path, setup.read_options, checked=False)
    children, mix_ups = by_child(found), doubts(loaded, found)
    _warn(done, _check_details(children, given, table, participants), spoken)
    _warn(done, (mix_up.message for mix_up in mix_ups), spoken)
    folder = ResultsFolder(out, spoken, overwrite=overwrite)
    for key, own in track(children.items(), translate("clinic_screening", spoken), len(children)):
        done.failures += map(stray_error, strays(loaded, own))
        with _noting_failure(done, out):
            folder.report_path(own[0].participant)
            child = _child(table.get(key), given, alone=len(children) == 1)
            own_mix_ups = [mix_up for mix_up in mix_ups if any(found[at] in own for at in mix_up.positions)]
            result = screen_child(loaded, own, child, setup, spoken, own_mix_ups)
            done.reports.append(folder.add(result, render_report(result, loaded, choices)))
            done.results.append(result)
            with suppress(OSError):  # tried again at the end
                _update_table(done, folder, spoken)
    if out.is_dir():
        try:
            _update_table(done, folder, spoken)
        except OSError as error:
            done.failures.append(CodedError("clinic_table_busy", file=str(out / TABLE), problem=error.strerror or ""))
    return done


@contextmanager
def _noting_failure(done: Screenings, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        done.failures.append(error)
    except OSError as error:
        file = str(error.filename2 or path)
        done.failures.append(CodedError("clinic_cannot_use_file", file=file, problem=error.strerror or str(error)))


def _warn(done: Screenings, warnings: Iterable[Message], language: Language) -> None:
    for warning in warnings:
        done.warnings.append(warning)
        _log.warning("%s", translate("clinic_warning", language, text=warning.text(language)))


def _check_details(
    children: dict[str, list[Recording]], given: Child, table: dict[str, Participant], table_path: Path | None
) -> Iterator[Message]:
    ids = {key: own[0].participant for key, own in children.items()}
    if given.name and len(ids) > 1:
        raise CodedError("clinic_one_name", participants=listing(ids.values()))
    unlisted = [participant for key, participant in ids.items() if key not in table]
    if table_path:
        yield from (message("clinic_not_in_table", participant=one, file=table_path.name) for one in unlisted)
    ageless = [key for key in ids if key not in table or table[key].age_years is None]
    if (sharing := len(ageless) if given.age_years else len(unlisted) if given.sex else 0) > 1:
        yield message("clinic_shared_details", count=sharing)


def _child(row: Participant | None, given: Child, *, alone: bool) -> Child:
    if row is None:
        return given
    listed = child_of(row.id, str(row.columns.get("name") or ""), row.age_years, row.sex)
    weaker, stronger = (listed, given) if alone else (given, listed)
    return weaker.model_copy(update=stronger.model_dump(exclude_none=True))


def _update_table(done: Screenings, folder: ResultsFolder, language: Language) -> None:
    if kept := folder.update_table():
        _warn(done, [message("clinic_table_kept", file=kept.name)], language)
