"""An eye tracker's export into recordings."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

from asd_vam.core.errors import CodedError
from asd_vam.recordings.assembly import Provenance, assemble
from asd_vam.recordings.coordinates import check_coordinates
from asd_vam.recordings.options import ColumnMapping, OnsetRule, ReadOptions
from asd_vam.recordings.raw import RawRecording
from asd_vam.recordings.readers.catalogue import GAZE_TABLE, LIVE_RECORDING, MAPPED_TABLE, read_document, unknown_format
from asd_vam.recordings.recording import Recording
from asd_vam.recordings.rules import check_patterns, named_by_file, names_in
from asd_vam.recordings.tables.document import documents, read_bytes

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
        raws, ruled = _ruled(file_name, raws, reader.format, options) if raws else ([], options)
        source = Provenance(file_name, sha256, document.stem, reader.format, reader.tracker)
        recordings += [assemble(raw, source, ruled) for raw in raws]
        refusal = CodedError("export_empty", file=file_name)
    if not recordings:
        raise refusal or CodedError("export_empty", file=file_name)
    if checked and options.screen:
        for recording in recordings:
            check_coordinates(recording, options.screen)
    return tuple(recordings)


def _ruled(
    file_name: str, raws: list[RawRecording], format: str, options: ReadOptions
) -> tuple[list[RawRecording], ReadOptions]:
    """With the names that the study takes from the file's name."""
    if format == LIVE_RECORDING:
        # A study's rules are for its tracker's own software. Here we know who watched what, and when.
        return raws, ReadOptions(screen=options.screen)
    rule, mapping = options.onset or OnsetRule(), options.columns or ColumnMapping()
    if format == GAZE_TABLE:
        # Its time runs from the onset by definition, which lets a model of any tracker take it.
        rule = rule.model_copy(update={"pattern": None, "name_pattern": None, "end_pattern": None})
    check_patterns(file_name, raws, rule)
    # A whole mapping may be for another kind of file, and the mapped table's reader has applied it already.
    pattern = None if format == MAPPED_TABLE else mapping.file_name
    if pattern and (not mapping.time or re.search(pattern, file_name, re.IGNORECASE)):
        names = names_in(file_name, pattern)
        raws = named_by_file(file_name, raws, names)
        raws = [replace(raw, mapped_keys=raw.mapped_keys | {"file_name"}) for raw in raws]
        if all(span.is_unnamed for raw in raws for part in raw.parts for span in part.spans):
            rule = rule.model_copy(update={"stimulus": names.get("stimulus", rule.stimulus)})
    return raws, options.model_copy(update={"onset": rule})
