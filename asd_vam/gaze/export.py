"""An eye tracker's export into recordings."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from asd_vam.core.errors import CodedError, listing
from asd_vam.gaze.assembly import Provenance, assemble
from asd_vam.gaze.coordinates import check_coordinates
from asd_vam.gaze.document import documents, read_bytes
from asd_vam.gaze.options import OnsetRule, ReadOptions
from asd_vam.gaze.raw import RawRecording
from asd_vam.gaze.readers.catalogue import read_document, unknown_format
from asd_vam.gaze.recording import Recording

_NO_OPTIONS = ReadOptions()


def read_export(path: Path, options: ReadOptions = _NO_OPTIONS, *, checked: bool = True) -> tuple[Recording, ...]:
    """One recording per person and recording name. The reader is chosen from the content.

    Without `options.screen`, coordinates go unchecked and our own fixation filter is not run. With
    `checked=False` the caller runs `check_coordinates`, so that one person's fault does not cost the others in a file.
    """
    return _read(path.name, read_bytes(path), path, options, checked)


def read_upload(
    file_name: str, data: bytes, options: ReadOptions = _NO_OPTIONS, *, checked: bool = True
) -> tuple[Recording, ...]:
    """As `read_export`, without touching the disk."""
    return _read(file_name, data, None, options, checked)


def _read(file_name: str, data: bytes, path: Path | None, options: ReadOptions, checked: bool) -> tuple[Recording, ...]:
    sha256 = hashlib.sha256(data).hexdigest()
    recordings: list[Recording] = []
    refusal = None
    for document in documents(file_name, data, path):
        if (found := read_document(document, options)) is None:
            refusal = refusal or unknown_format(document, options)
            continue
        reader, raws = found
        raws = [raw for raw in raws if any(len(part.time_ms) for part in raw.parts)]
        _check_onset_found(file_name, raws, options.onset)
        source = Provenance(file_name, sha256, document.stem, reader.format, reader.tracker)
        recordings += [assemble(raw, source, options) for raw in raws]
        refusal = CodedError("export_empty", file=file_name)
    if not recordings:
        raise refusal or CodedError("export_empty", file=file_name)
    if checked and options.screen:
        for recording in recordings:
            check_coordinates(recording, options.screen)
    return tuple(recordings)


def _check_onset_found(file_name: str, raws: Sequence[RawRecording], rule: OnsetRule | None) -> None:
    if rule is None:
        return
    texts = dict.fromkeys(mark.text for raw in raws for part in raw.parts for mark in part.marks)
    for pattern in filter(None, (rule.pattern, rule.name_pattern)):
        if texts and not any(re.search(pattern, text, re.IGNORECASE) for text in texts):
            kinds = dict.fromkeys(re.sub(r"-?\d[\d.]*", "#", text)[:40] for text in texts)
            raise CodedError("onset_not_found", file=file_name, pattern=pattern, found=listing(kinds, 20))
