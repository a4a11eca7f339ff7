"""Whether an export says enough to place a video in time."""

from asd_vam.core.errors import CodedError
from asd_vam.recordings.recording import Recording, Showing


def check_onset(recording: Recording, showing: Showing, video_ms: float, slack_ms: float) -> None:
    """Without a mark, only a showing about as long as the video shows where the video began."""
    values: dict[str, str | float] = {
        "file": recording.file_name,
        "participant": recording.participant,
        "stimulus": showing.stimulus,
        "found_s": showing.duration_ms / 1000,
        "expected_s": video_ms / 1000,
    }
    if showing.onset_from != "mark" and showing.duration_ms > video_ms + slack_ms:
        raise CodedError("onset_unmarked", **values)
    if showing.onset_from == "first_look" and showing.duration_ms < video_ms - slack_ms:
        raise CodedError("onset_from_first_look", **values)
