"""Which of a model's stimuli a recording shows."""

from asd_vam.gaze.showings import StimulusNames
from asd_vam.model.model import ModelInfo
from asd_vam.recordings.recording import Recording, Showing


def stimuli_shown(info: ModelInfo, recording: Recording) -> dict[Showing, int]:
    """Each showing of one of them, in order, with its index among the model's stimuli."""
    names = StimulusNames([(timeline.name, *timeline.aliases) for timeline in info.timelines])
    found = {showing: names.find(showing) for showing in recording.showings if showing.duration_ms > 0}
    return {showing: stimulus for showing, stimulus in found.items() if stimulus is not None}
