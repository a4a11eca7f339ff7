"""`asd-vam screen`: a report for every recording in some exports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from asd_vam.clinic.clinic_file import read_clinic
from asd_vam.clinic.results_folder import TABLE, file_stem, numbered, update_table
from asd_vam.core.errors import CodedError, InputError, listing
from asd_vam.core.files import write_bytes, write_json
from asd_vam.core.language import Message, message, translate
from asd_vam.core.progress import track
from asd_vam.core.text import folded
from asd_vam.gaze.export import read_export
from asd_vam.gaze.recording import Recording
from asd_vam.model.file import load_model
from asd_vam.reports.screening_report import render_report
from asd_vam.screening.result import Child, Result
from asd_vam.screening.screen import choose_setup, screen_recording
from asd_vam.study.participant import Participant
from asd_vam.study.participant_words import sex_of
from asd_vam.study.participants import participant_key, read_participants

MAX_AGE_YEARS = 120
MAX_NAME_CHARACTERS = 200


@dataclass
class Screenings:
    results: list[Result] = field(default_factory=list)
    reports: list[Path] = field(default_factory=list)
    """The PDF of each result. Its JSON lies beside it."""
    failures: list[InputError] = field(default_factory=list)
    """One for each file or recording that got no report."""
    warnings: list[Message] = field(default_factory=list)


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
    """Screen each recording on its own, and write its PDF, its JSON and its row of results.csv into `out`.

    A bad file or recording becomes a failure, and the others go on. A bad model, table or option raises `InputError`.
    For one person, `age_years`, `name` and `sex` override the table; for several, they fill its gaps.
    """
    out, participants = Path(out), Path(participants) if participants else None
    choices = read_clinic(Path(clinic) if clinic else None, language=language, paper=paper, site=site)
    given = child_of("--age-years" if age_years is not None else "--name", name, age_years, sex)
    loaded = load_model(model)
    setup = choose_setup(loaded, choices.site, choices.screen)
    table = {participant_key(row.id): row for row in read_participants(participants, None)} if participants else {}
    done = Screenings()
    found: list[Recording] = []
    for path in {path.resolve(): path for path in map(Path, recordings)}.values():
        with _noting_failure(done, path):
            found += read_export(path, setup.read_options, checked=False)
    people = {participant_key(recording.participant): recording.participant for recording in found}
    done.warnings += _check_details(people, given, table, participants)
    try:
        for recording, stem in track(list(_with_stems(found)), translate("clinic_screening", choices.language)):
            pdf, json = out / f"{stem}.pdf", out / f"{stem}.json"
            with _noting_failure(done, pdf):
                if not overwrite and (earlier := next(filter(Path.exists, (pdf, json)), None)):
                    raise CodedError("clinic_report_exists", file=str(earlier), participant=recording.participant)
                child = _child(table.get(participant_key(recording.participant)), given, alone=len(people) == 1)
                result = screen_recording(loaded, recording, child=child, setup=setup, language=choices.language)
                write_bytes(pdf, render_report(result, loaded, choices))
                write_json(json, result.model_dump(mode="json"))
                done.results.append(result)
                done.reports.append(pdf)
    finally:
        # After Ctrl-C too, the table lists every report that was written.
        _add_to_table(done, out)
    return done


def child_of(participant: str, name: str | None, age_years: float | None, sex: str | None) -> Child:
    """`participant` says in an error whose details these are."""
    if age_years is not None and not 0 < age_years <= MAX_AGE_YEARS:
        raise CodedError("clinic_bad_age", participant=participant, found=f"{age_years:g}")
    if name and len(name) > MAX_NAME_CHARACTERS:
        raise CodedError("clinic_long_name", participant=participant, limit=MAX_NAME_CHARACTERS)
    return Child(name=" ".join((name or "").split()) or None, age_years=age_years, sex=sex_of(sex) if sex else None)


@contextmanager
def _noting_failure(done: Screenings, path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        done.failures.append(error)
    except OSError as error:
        done.failures.append(CodedError("clinic_cannot_use_file", file=str(path), problem=error.strerror or str(error)))


def _check_details(
    people: dict[str, str], given: Child, table: dict[str, Participant], table_path: Path | None
) -> Iterator[Message]:
    if given.name and len(people) > 1:
        raise CodedError("clinic_one_name", participants=listing(people.values()))
    unlisted = [participant for key, participant in people.items() if key not in table]
    if table_path:
        yield from (message("clinic_not_in_table", participant=one, file=table_path.name) for one in unlisted)
    ageless = [key for key in people if key not in table or table[key].age_years is None]
    if (sharing := len(ageless) if given.age_years else len(unlisted) if given.sex else 0) > 1:
        yield message("clinic_shared_details", count=sharing)


def _with_stems(recordings: Sequence[Recording]) -> Iterator[tuple[Recording, str]]:
    """Windows and macOS take names that differ in letter case for one file."""
    taken: set[str] = set()
    for recording in recordings:
        stem = next(stem for stem in numbered(file_stem(recording.participant)) if folded(stem) not in taken)
        taken.add(folded(stem))
        yield recording, stem


def _child(row: Participant | None, given: Child, *, alone: bool) -> Child:
    if row is None:
        return given
    listed = child_of(row.id, str(row.columns.get("name") or ""), row.age_years, row.sex)
    weaker, stronger = (listed, given) if alone else (given, listed)
    return weaker.model_copy(update=stronger.model_dump(exclude_none=True))


def _add_to_table(done: Screenings, out: Path) -> None:
    if done.results:
        with _noting_failure(done, out / TABLE):
            kept = update_table(out, {pdf.name: one for pdf, one in zip(done.reports, done.results, strict=True)})
            done.warnings += [message("clinic_table_kept", file=kept.name)] if kept else []
