"""The exports given to the page. They are kept whole, since another model may read them in another way."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from asd_vam.core.errors import CodedError, InputError
from asd_vam.recordings.export import read_upload
from asd_vam.recordings.options import ReadOptions
from asd_vam.recordings.recording import Recording

# Ours: a clinic's computer may have only 8 GB.
MAX_DAY_MB = 2000


@dataclass
class Upload:
    file_name: str
    data: bytes
    recordings: dict[str, Recording] = field(default_factory=dict)
    """By their keys."""
    refusal: InputError | None = None
    removed: set[str] = field(default_factory=set)


class Uploads:
    def __init__(self) -> None:
        self.files: dict[str, Upload] = {}
        self._options: ReadOptions | None = None

    def add(self, file_name: str, data: bytes) -> None:
        """The same file again only brings back its recordings that were removed."""
        key = key_of(file_name, hashlib.sha256(data).hexdigest())
        if (earlier := self.files.get(key)) and not earlier.removed:
            raise CodedError("clinic_already_added", file=file_name)
        if file_name.lower().endswith(".vam"):
            raise CodedError("clinic_model_as_export", file=file_name)
        if not earlier and len(data) + sum(len(upload.data) for upload in self.files.values()) > MAX_DAY_MB * 10**6:
            raise CodedError("clinic_day_full", file=file_name, limit_mb=MAX_DAY_MB)
        self.files[key] = self._read(key, Upload(file_name, data))

    def read_with(self, options: ReadOptions | None) -> None:
        """None: the files wait, unread."""
        if options != self._options:
            self._options = options
            self.files = {
                key: self._read(key, Upload(upload.file_name, upload.data, removed=upload.removed))
                for key, upload in self.files.items()
            }

    def recordings(self) -> Iterator[tuple[str, Recording]]:
        for upload in self.files.values():
            yield from ((key, one) for key, one in upload.recordings.items() if key not in upload.removed)

    def remove(self, key: str) -> None:
        """A file, or one recording. A file goes with its last recording."""
        for file_key, upload in list(self.files.items()):
            upload.removed |= {key} & upload.recordings.keys()
            if key == file_key or (key in upload.recordings and upload.removed >= upload.recordings.keys()):
                del self.files[file_key]

    def _read(self, key: str, upload: Upload) -> Upload:
        if self._options is not None:
            try:
                found = read_upload(upload.file_name, upload.data, self._options, checked=False)
                upload.recordings = {key_of(key, at, one.participant): one for at, one in enumerate(found)}
            except InputError as error:
                upload.refusal = error
        return upload


def key_of(*parts: object) -> str:
    """Stands for something in the page's addresses, which hold no id and no file name."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
