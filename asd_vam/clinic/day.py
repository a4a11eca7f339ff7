"""The page's list of children. A result follows from the model, the recordings and the details alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from secrets import token_hex
from typing import Any

from asd_vam.clinic.children import doubts, screen_child
from asd_vam.clinic.day_folder import DayFolder
from asd_vam.clinic.day_records import Memory, StoredDay, StoredFile
from asd_vam.clinic.day_reports import DayReports
from asd_vam.clinic.entry import Entry, Stage
from asd_vam.clinic.file_names import numbered
from asd_vam.clinic.screenings import logged_fault
from asd_vam.clinic.uploads import Upload, Uploads, key_of
from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.language import Language
from asd_vam.model.model import Model
from asd_vam.recordings.recording import Recording
from asd_vam.reports.child.clinic import Clinic
from asd_vam.screening.result import Child, Result
from asd_vam.screening.screen import choose_setup
from asd_vam.study.duplicates import MixUp
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.setup import Setup


@dataclass(frozen=True)
class Removal:
    """What an undo brings back."""

    key: str
    entry: Entry
    recordings: set[str]
    memory: Memory


class Day:
    """Not for several threads at once, but for the tasks of `next_task`."""

    def __init__(self, clinic: Clinic, folder: DayFolder | None = None) -> None:
        self.clinic, self.folder, self.site = clinic, folder, clinic.site
        self.model: Model | None = None
        self.setup: Setup | None = None
        self.clear()

    def clear(self) -> None:
        self._date = date.today()
        self.uploads, self.reports = Uploads(), DayReports(self.clinic, self.folder)
        self.uploads.read_with(self.model, self.setup.read_options if self.setup else None)
        self.removals: list[Removal] = []
        self._memories: dict[str, Memory] = {}
        self._parts: dict[str, int] = {}
        self._screened: dict[str, Result | InputError] = {}
        self._known_mix_ups: tuple[str, list[MixUp]] = "", []

    def choose(self, model: Model, site: str | None = None) -> None:
        self.model, self.site = model, site or self.clinic.site
        try:
            self.setup = choose_setup(model, self.site, self.clinic.screen)
        except InputError:
            self.setup = None
        self.uploads.read_with(model, self.setup.read_options if self.setup else None)

    @property
    def needs_site(self) -> bool:
        return self.model is not None and self.setup is None

    # The list as it stands

    def entries(self) -> list[Entry]:
        """In the order in which they were added."""
        if self.model is None or self.setup is None:
            return []
        children: dict[str, dict[str, Recording]] = {}
        recordings, owners = dict[str, Recording](), list[str]()
        for upload in self.uploads.files.values():
            for key, recording in upload.recordings.items():
                # A child keeps their place in the list when their first recording is removed.
                theirs = children.setdefault(
                    owner := key_of(participant_key(recording.participant), self._part(key)), {}
                )
                if key not in upload.removed:
                    theirs[key] = recordings[key] = recording
                    owners.append(owner)
        source = self._source()
        mix_ups = [(found, {owners[at] for at in found.positions}) for found in self._mix_ups(self.model, recordings)]
        return [
            self._entry(key, theirs, tuple(found for found, whose in mix_ups if key in whose), source)
            for key, theirs in children.items()
            if theirs
        ]

    def entry(self, key: str) -> Entry:
        if found := next((entry for entry in self.entries() if entry.key == key), None):
            return found
        raise CodedError("clinic_child_gone")

    def has_unsaved_work(self) -> bool:
        """Counts a child too whose files the chosen model cannot read."""
        are_done = {entry.key: entry.is_done for entry in self.entries()}
        return any(
            not are_done.get(key, bool(self.reports.of_details(key, memory.details)))
            for key, memory in self._memories.items()
            if memory.has_details
        )

    # What the clinician does

    def add(self, file_name: str, data: bytes) -> list[Entry]:
        """An export, or a recording's file. Returns the children who are in it: none while it waits or is refused."""
        upload = self.uploads.add(file_name, data)
        return [entry for entry in self.entries() if entry.recordings.keys() & upload.recordings.keys()]

    def describe(self, key: str, fields: Mapping[str, str]) -> None:
        """Only the fields given change. A result never stands beside details that it was not made from."""
        entry, memory = self.entry(key), self._memory(key)
        if (details := memory.details.model_copy(update=fields)) != memory.details:
            typed_for = frozenset(entry.recordings) | (memory.typed_for if memory.has_details else frozenset())
            self._remember(key, details=details, typed_for=typed_for, asked={})

    def ask(self, key: str | None, language: Language) -> None:
        """For one child's result, or for all that are missing. A report that could not be saved is tried again."""
        for entry in [self.entry(key)] if key else [entry for entry in self.entries() if not entry.is_done]:
            self.reports.try_again(entry)
            question = key_of(self._source(), list(entry.recordings))
            self._remember(entry.key, asked=self._memory(entry.key).asked | {question: language})

    def accept_mix_ups(self, key: str) -> None:
        found = {str(mix_up.message) for mix_up in self.entry(key).mix_ups}
        self._remember(key, accepted=self._memory(key).accepted | found)

    def settle_details(self, key: str, *, are_theirs: bool) -> None:
        """Answers whether the details in doubt belong to the recordings that are left."""
        if (entry := self.entry(key)).are_details_in_doubt and are_theirs:
            self._remember(key, typed_for=frozenset(entry.recordings))
        elif entry.are_details_in_doubt:
            self._memories[key] = Memory(accepted=self._memory(key).accepted)

    def move(self, key: str, recording: str, part: int) -> None:
        """To another child of the same id. The details typed so far may be either's, so both must be asked again."""
        if recording not in (entry := self.entry(key)).recordings:
            raise CodedError("clinic_list_changed")
        self._parts[recording] = part
        for namesake in self.entries():
            if participant_key(namesake.participant) == participant_key(entry.participant):
                self._remember(namesake.key, asked={})
        if entry.recordings.keys() == {recording} and part != entry.part:
            self._memories.pop(key, None)

    def remove(self, key: str, recording: str | None = None) -> None:
        """A child, or one of their recordings."""
        entry = self.entry(key)
        if not (leaving := {found for found in entry.recordings if recording in (None, found)}):
            raise CodedError("clinic_list_changed")
        self.removals.append(Removal(token_hex(8), entry, leaving, self._memory(key)))
        self.uploads.remove(leaving)
        if leaving == entry.recordings.keys():
            self._memories.pop(key, None)

    def undo(self, removal_key: str) -> None:
        """Details that were typed since then stay."""
        for removal in [removal for removal in self.removals if removal.key == removal_key]:
            self.removals.remove(removal)
            self.uploads.bring_back(removal.recordings)
            if not self._memory(removal.entry.key).has_details:
                self._memories[removal.entry.key] = removal.memory

    # Screening, saving and starting again

    def next_task(self) -> Callable[[], None] | None:
        """The next slow piece of work. It changes no list, so the clinician can go on meanwhile."""
        if not (busy := [entry for entry in self.entries() if entry.is_busy]) or not (self.model and self.setup):
            return None
        # A child without details is screened too, last and unseen, so that a fault in the files shows early.
        entry = next((entry for entry in busy if entry.child), busy[0])
        if entry.result:
            return partial(self.reports.prepare, entry, self.model)
        return partial(_screen, entry, self.model, self.setup, self._screened)

    def write(self) -> None:
        """Brings the folder up to date. What fails is shown in the list."""
        if self.folder is None:
            return
        for entry in self.entries():
            if entry.stage == "saving":
                self.reports.write_if_prepared(entry)
        files = {key: upload for key, upload in self.uploads.files.items() if not upload.is_removed}
        stored = StoredDay(
            day=self._date,
            model_sha256=self.model.file_sha256 if self.model else None,
            site=None if self.site == self.clinic.site else self.site,
            files={key: StoredFile.model_validate(upload, from_attributes=True) for key, upload in files.items()},
            parts=self._parts,
            memories=self._memories,
            reports=tuple(self.reports.saved),
        )
        self.folder.store(stored, {key: upload.data for key, upload in files.items()})

    def restore(self, stored: StoredDay, exports: Mapping[str, bytes]) -> None:
        self._date, self._parts, self._memories = stored.day, dict(stored.parts), dict(stored.memories)
        self.reports.saved = list(stored.reports)
        for key, file in stored.files.items():
            self.uploads.put(key, Upload(file.file_name, exports[key], set(file.removed), file.is_dismissed))

    @property
    def is_of_an_earlier_day(self) -> bool:
        """Not until a model is chosen: before that, nobody is known to be in the list."""
        return self._date != date.today() and self.setup is not None

    def turn_to_today(self) -> None:
        """The children whose reports are saved leave the list. The others stay."""
        self._date = date.today()
        for entry in self.entries():
            if entry.saved and not entry.problem:
                self.remove(entry.key)
        self.removals, self._screened = [], {}
        unsaved = {key for key, memory in self._memories.items() if not self.reports.of_details(key, memory.details)}
        listed = {entry.key for entry in self.entries()}
        self._memories = {key: memory for key, memory in self._memories.items() if key in unsaved | listed}
        # Details without a place in the list belong to a file that only another model reads.
        keeps_refused = any(self._memories[key].has_details for key in unsaved - listed)
        for key, upload in list(self.uploads.files.items()):
            if upload.is_removed or (upload.refusal and not keeps_refused):
                del self.uploads.files[key]
        reports, self.reports = self.reports.saved, DayReports(self.clinic, self.folder)
        self.reports.saved = [report for report in reports if report.child in self._memories]

    def _memory(self, key: str) -> Memory:
        return self._memories.get(key) or Memory()

    def _remember(self, key: str, **changes: Any) -> None:
        self._memories[key] = self._memory(key).model_copy(update=changes)

    def _source(self) -> str:
        return key_of(self.model and self.model.file_sha256, self.setup and self.setup.model_dump_json())

    def _part(self, recording: str) -> int:
        return self._parts.get(recording, 1)

    def _mix_ups(self, model: Model, recordings: dict[str, Recording]) -> list[MixUp]:
        names = {key: numbered(recording.participant, self._part(key)) for key, recording in recordings.items()}
        if (basis := key_of(self._source(), names)) != self._known_mix_ups[0]:
            parted = [replace(recordings[key], participant=name) for key, name in names.items()]
            self._known_mix_ups = basis, doubts(model, parted)
        return self._known_mix_ups[1]

    def _entry(self, key: str, recordings: dict[str, Recording], mix_ups: tuple[MixUp, ...], source: str) -> Entry:
        memory, first = self._memory(key), next(iter(recordings))
        participant, part = recordings[first].participant, self._part(first)
        model_sha256 = self.model.file_sha256 if self.model else ""
        is_mix_up_open = any(str(found.message) not in memory.accepted for found in mix_ups)
        are_details_in_doubt = memory.has_details and not memory.typed_for <= recordings.keys()
        asked_in = memory.asked.get(key_of(source, list(recordings)))
        child, problem = None, None
        if asked_in and not (is_mix_up_open or are_details_in_doubt):
            try:
                child = memory.details.child(numbered(participant, part))
            except InputError as error:
                problem = error
        basis = key_of(source, list(recordings), child, [found.message.code for found in mix_ups])
        screened, saved = self._screened.get(basis), self.reports.of_result(basis)
        result = screened if child and isinstance(screened, Result) else None
        by_other_models = [
            report
            for report in self.reports.of_details(key, memory.details)
            if report.model_sha256 != model_sha256 and report.recordings == recordings.keys()
        ]
        stage: Stage
        if by_other_models and not (asked_in or is_mix_up_open):
            stage, saved = "other_model", by_other_models[-1]
        elif screened is None:
            stage = "working"
        elif isinstance(screened, InputError):
            stage, problem = "refused", screened
        elif result:
            stage = "saving" if self.reports.is_due(basis, asked_in) else "saved" if saved else "result"
            problem = self.reports.failures.get(basis)
        else:
            stage = "mix_up" if is_mix_up_open else "whose" if are_details_in_doubt else "details"
        earlier = self.reports.replaceable(key, model_sha256, set(recordings))
        return Entry(
            key=key,
            participant=participant,
            part=part,
            recordings=recordings,
            details=memory.details,
            mix_ups=mix_ups,
            is_mix_up_open=is_mix_up_open,
            are_details_in_doubt=are_details_in_doubt,
            asked_in=asked_in,
            child=child,
            basis=basis,
            stage=stage,
            problem=problem,
            result=result,
            saved=saved,
            outdated=earlier if earlier and earlier.basis != basis else None,
        )


def _screen(entry: Entry, model: Model, setup: Setup, screened: dict[str, Result | InputError]) -> None:
    recordings, child = list(entry.recordings.values()), entry.child or Child()
    try:
        screened[entry.basis] = screen_child(model, recordings, child, setup, entry.asked_in or "en", entry.mix_ups)
    except InputError as error:
        screened[entry.basis] = error
    except Exception as error:
        # Else the same fault would stop every child after this one.
        screened[entry.basis] = logged_fault(error)
