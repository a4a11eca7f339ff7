"""`init`: a draft of study.yaml and the participants table from a folder of exports and media."""

from pathlib import Path

from asd_vam.core.errors import InputError
from asd_vam.core.files import write_csv, write_text
from asd_vam.core.geometry import Screen
from asd_vam.recordings.names import is_media_file
from asd_vam.study.draft import STUDY_FILE, TABLE_FILE, patterns, quoted, screen_lines, stated_screen, stimulus_lines
from asd_vam.study.survey import files_in, read_exports, roll_of, table_among
from asd_vam.study.to_do import Draft, exports_to_do, table_to_do


def init(folder: Path | str, screen: Screen | None = None) -> Draft:
    """Draft a study from the exports and media in a folder. It never overwrites, and leaves the groups empty.

    Args:
        folder: Searched with its subfolders. `study.yaml` and `participants.csv` are written into it.
        screen: The screen that was used. Without it, the draft has what the exports state.

    Example:
        >>> print(asd_vam.init("my-study").to_do)
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder. Give the folder that holds the exports and the media.")
    if (folder / STUDY_FILE).exists():
        raise InputError(f"{folder / STUDY_FILE} exists already. Run `asd-vam check` on it, or move it away first.")
    files = files_in(folder)
    table = table_among(files)
    exports = read_exports(folder, [file for file in files if str(file) != table])
    if not exports.files and not exports.unknown:
        causes = "".join(f"\n  {refusal}" for refusal in exports.refusals[:5])
        raise InputError(f"{folder}: holds no export that can be read. Copy the recordings into it.{causes}")
    recordings, roll = [filing.recording for filing in exports.filings], roll_of(exports)
    stimuli, stimulus_notes = stimulus_lines(folder, recordings, [file for file in files if is_media_file(file.name)])
    stated = stated_screen(recordings)
    lines = [
        "# Drafted by `asd-vam init`. Fill in what is empty, then run `asd-vam check`.",
        f"name: {quoted(folder.resolve().name)}",
        f"participants: {quoted(table or TABLE_FILE)}",
        "groups: {reference: TD, case: ASD}  # the two labels of the table's group column",
        "recordings:",
        *(f"- {quoted(own)}" for own in patterns(folder, exports.files or exports.unknown, table or TABLE_FILE)),
        "screen:",
        *screen_lines(screen, stated),
        "stimuli:",
        *stimuli,
    ]
    written = [folder / STUDY_FILE]
    if table is None:
        written.append(folder / TABLE_FILE)
        header = ["participant", "group", "age_years", "sex", *filter(None, [roll.column])]
        write_csv(folder / TABLE_FILE, header, ([id, "", "", "", place][: len(header)] for id, place in roll.rows))
    write_text(folder / STUDY_FILE, "\n".join(lines) + "\n")
    to_do = (*table_to_do(roll, table), *exports_to_do(exports, screen, stated), *stimulus_notes)
    people = len(roll.rows) if roll.column == "site" else len(exports.by_id)
    return Draft(tuple(written), people, len(exports.files), sum(line.startswith("- name") for line in stimuli), to_do)
