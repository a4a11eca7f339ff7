"""The page's list of children, in memory. A result follows from the model, the recordings and the details alone."""

from dataclasses import dataclass, field, replace
from typing import Literal

from asd_vam.clinic.children import doubts, screen_child
from asd_vam.clinic.details import Details
from asd_vam.clinic.file_names import file_stem, numbered
from asd_vam.clinic.uploads import Uploads, key_of
from asd_vam.core.errors import CodedError, InputError
from asd_vam.model.model import Model
from asd_vam.recordings.recording import Recording
from asd_vam.reports.clinic import Clinic
from asd_vam.screening.result import Child, Result
from asd_vam.screening.screen import choose_setup
from asd_vam.study.duplicates import MixUp
from asd_vam.study.participant_identity import participant_key
from asd_vam.study.setup import Setup

Stage = Literal["working", "refused", "mix_up", "details", "result", "saved"]


@dataclass
class _Memory:
    """What was said and found about one child. It outlasts a change of model or files."""

    details: Details = field(default_factory=Details)
    is_asked: bool = False
    """The clinician has asked for the result since the details last changed."""
    accepted: set[str] = field(default_factory=set)
    """The mix-ups that the clinician has looked into."""
    screened: dict[str, Result | InputError] = field(default_factory=dict)
    """By `Entry.basis`, as is `saved`."""
    saved: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Entry:
    """One child in the list, as things stand."""

    key: str
    participant: str
    part: int
    """Above 1 for a child whom the clinician has parted from another with the same id."""
    recordings: dict[str, Recording]
    details: Details
    mix_ups: tuple[MixUp, ...]
    is_mix_up_open: bool
    child: Child | None
    """Once the result has been asked for, with details that can be used."""
    basis: str
    """Changes whenever the result may."""
    stage: Stage
    problem: InputError | None
    result: Result | None

    @property
    def report_name(self) -> str:
        return f"{numbered(file_stem(self.participant), self.part)}.pdf"


class Day:
    def __init__(self, clinic: Clinic) -> None:
        self.clinic, self.site = clinic, clinic.site
        self.model: Model | None = None
        self._setup: Setup | None = None
        self.clear()

    def clear(self) -> None:
        self.uploads = Uploads()
        self.uploads.read_with(self._setup.read_options if self._setup else None)
        self._memories: dict[str, _Memory] = {}
        self._parts: dict[str, int] = {}
        self._known_mix_ups: tuple[str, list[MixUp]] = "", []

    def choose(self, model: Model, site: str | None = None) -> None:
        self.model, self.site = model, site or self.clinic.site
        try:
            self._setup = choose_setup(model, self.site, self.clinic.screen)
        except InputError:
            self._setup = None
        self.uploads.read_with(self._setup.read_options if self._setup else None)

    @property
    def needs_site(self) -> bool:
        return self.model is not None and self._setup is None

    def entries(self) -> list[Entry]:
        """In the order in which they were added."""
        if self.model is None or self._setup is None:
            return []
        recordings = dict(self.uploads.recordings())
        owners = {key: key_of(participant_key(one.participant), self._part(key)) for key, one in recordings.items()}
        children: dict[str, dict[str, Recording]] = {}
        for key, recording in recordings.items():
            children.setdefault(owners[key], {})[key] = recording
        source = key_of(self.model.file_sha256, self._setup)
        in_order = list(owners.values())
        mix_ups = [(found, {in_order[at] for at in found.positions}) for found in self._mix_ups(self.model, recordings)]
        return [
            self._entry(key, own, tuple(found for found, whose in mix_ups if key in whose), source)
            for key, own in children.items()
        ]

    def entry(self, key: str) -> Entry:
        if found := next((entry for entry in self.entries() if entry.key == key), None):
            return found
        raise CodedError("clinic_child_gone")

    def describe(self, key: str, details: Details) -> None:
        """A result never stands beside details that it was not made from."""
        memory = self._memories[self.entry(key).key]
        memory.is_asked &= details == memory.details
        memory.details = details

    def ask(self, key: str | None = None) -> None:
        """For one child's result, or everyone's."""
        for entry in [self.entry(key)] if key else self.entries():
            self._memories[entry.key].is_asked = True

    def accept(self, key: str) -> None:
        entry = self.entry(key)
        self._memories[key].accepted |= {str(found.message) for found in entry.mix_ups}

    def screen_next(self) -> None:
        """A child without details is screened too, unseen, so that a fault in the files shows at once."""
        waiting = [entry for entry in self.entries() if entry.stage == "working"]
        if waiting and self.model and self._setup:
            entry = next((entry for entry in waiting if entry.child), waiting[0])
            own, screened = list(entry.recordings.values()), self._memories[entry.key].screened
            child, language = entry.child or Child(), self.clinic.language
            try:
                screened[entry.basis] = screen_child(self.model, own, child, self._setup, language, entry.mix_ups)
            except InputError as error:
                screened[entry.basis] = error
            except Exception:
                # Else the same fault would stop every child after this one.
                screened[entry.basis] = CodedError("web_fault")
                raise

    def mark_saved(self, entry: Entry) -> None:
        self._memories[entry.key].saved.add(entry.basis)

    def move(self, key: str, recording: str, part: int) -> None:
        """To another child of the same id. The details typed so far may be either's, so both must be asked again."""
        entry = self.entry(key)
        self._parts[recording] = part
        for other in self.entries():
            if participant_key(other.participant) == participant_key(entry.participant):
                self._memories[other.key].is_asked = False
        self._forget_if_gone(key)

    def remove(self, key: str, recording: str | None = None) -> None:
        """A child, or one of their recordings."""
        for one in self.entry(key).recordings:
            if recording in (None, one):
                self.uploads.remove(one)
                self._parts.pop(one, None)
        self._forget_if_gone(key)

    def has_unsaved_work(self) -> bool:
        """Counts a child too whose files the chosen model cannot read."""
        listed = {entry.key: entry.stage == "saved" for entry in self.entries()}
        typed = {key: memory for key, memory in self._memories.items() if memory.details != Details()}
        return any(not listed.get(key, bool(memory.saved)) for key, memory in typed.items())

    def _forget_if_gone(self, key: str) -> None:
        if all(entry.key != key for entry in self.entries()):
            del self._memories[key]

    def _part(self, recording: str) -> int:
        return self._parts.get(recording, 1)

    def _mix_ups(self, model: Model, recordings: dict[str, Recording]) -> list[MixUp]:
        names = {key: numbered(one.participant, self._part(key)) for key, one in recordings.items()}
        if (basis := key_of(model.file_sha256, self._setup, names)) != self._known_mix_ups[0]:
            parted = [replace(recordings[key], participant=name) for key, name in names.items()]
            self._known_mix_ups = basis, doubts(model, parted)
        return self._known_mix_ups[1]

    def _entry(self, key: str, own: dict[str, Recording], mix_ups: tuple[MixUp, ...], source: str) -> Entry:
        memory, first = self._memories.setdefault(key, _Memory()), next(iter(own))
        participant, part = own[first].participant, self._part(first)
        is_open = any(str(found.message) not in memory.accepted for found in mix_ups)
        child, problem = None, None
        try:
            child = memory.details.child(numbered(participant, part)) if memory.is_asked and not is_open else None
        except InputError as error:
            problem = error
        basis = key_of(source, list(own), child, [found.message.code for found in mix_ups])
        screened, result = memory.screened.get(basis), None
        stage: Stage = "working" if screened is None else "mix_up" if is_open else "details"
        if isinstance(screened, InputError):
            stage, problem = "refused", screened
        elif screened and child:
            stage, result = "saved" if basis in memory.saved else "result", screened
        details = memory.details
        return Entry(key, participant, part, own, details, mix_ups, is_open, child, basis, stage, problem, result)
