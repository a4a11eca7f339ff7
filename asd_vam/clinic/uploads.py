"""The exports given to the page. They are kept whole, since another model may read them in another way."""

import hashlib
from dataclasses import dataclass, field

from asd_vam.clinic.screenings import logged_fault
from asd_vam.clinic.viewings import viewings_of
from asd_vam.core.errors import CodedError, InputError
from asd_vam.model.model import Model
from asd_vam.recordings.export import read_upload
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.recording import Recording

# Ours: a clinic's computer may have only 8 GB.
MAX_DAY_MB = 2000


@dataclass
class Upload:
    file_name: str
    data: bytes
    removed: set[str] = field(default_factory=set)
    """The keys of the recordings that were taken off the list."""
    is_dismissed: bool = False
    """The clinician has seen its refusal. Another model may still read it."""
    as_read: tuple[Recording, ...] = ()
    recordings: dict[str, Recording] = field(default_factory=dict)
    """By their keys, with a plain table's viewings apart."""
    refusal: InputError | None = None

    @property
    def is_waiting(self) -> bool:
        return not self.as_read and self.refusal is None

    @property
    def is_removed(self) -> bool:
        return bool(self.recordings) and self.removed >= self.recordings.keys()


class Uploads:
    def __init__(self) -> None:
        self.files: dict[str, Upload] = {}
        self._model: Model | None = None
        self._options: ReadOptions | None = None

    def add(self, file_name: str, data: bytes) -> Upload:
        """The same file again only brings back what was removed or dismissed."""
        key = key_of(file_name, hashlib.sha256(data).hexdigest())
        if (earlier := self.files.get(key)) and not (earlier.removed or earlier.is_dismissed):
            raise CodedError("clinic_already_added", file=file_name)
        if file_name.lower().endswith(".vam"):
            raise CodedError("clinic_model_as_export", file=file_name)
        if not earlier and len(data) + sum(len(upload.data) for upload in self.files.values()) > MAX_DAY_MB * 10**6:
            raise CodedError("clinic_day_full", file=file_name, limit_mb=MAX_DAY_MB)
        return self.put(key, Upload(file_name, data))

    def put(self, key: str, upload: Upload) -> Upload:
        self._read(upload)
        self._part(key, upload)
        self.files[key] = upload
        return upload

    def read_with(self, model: Model | None, options: ReadOptions | None) -> None:
        """Without options, the files wait, unread."""
        are_new, self._model, self._options = options != self._options, model, options
        for key, upload in self.files.items():
            if are_new:
                upload.is_dismissed = False
                self._read(upload)
            self._part(key, upload)

    def dismiss(self, file_key: str) -> None:
        if (upload := self.files.get(file_key)) and upload.refusal:
            upload.is_dismissed = True

    def remove(self, recordings: set[str]) -> None:
        for upload in self.files.values():
            upload.removed |= recordings & upload.recordings.keys()

    def bring_back(self, recordings: set[str]) -> None:
        for upload in self.files.values():
            upload.removed -= recordings

    def _read(self, upload: Upload) -> None:
        upload.as_read, upload.refusal = (), None
        try:
            if self._options is not None:
                upload.as_read = read_upload(upload.file_name, upload.data, self._options, checked=False)
        except InputError as error:
            upload.refusal = error
        except Exception as error:
            # Else one file would stop the list, and again at each start.
            logged_fault(error)
            upload.refusal = CodedError("clinic_file_fault", file=upload.file_name)

    def _part(self, key: str, upload: Upload) -> None:
        upload.recordings = {
            key_of(key, place, recording.participant, number): viewing
            for place, recording in enumerate(upload.as_read)
            for number, viewing in enumerate(viewings_of(self._model, recording) if self._model else ())
        }


def key_of(*parts: object) -> str:
    """Stands for something in the page's addresses, which hold no id and no file name."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
