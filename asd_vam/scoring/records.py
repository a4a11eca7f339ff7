"""What a rule may mend, and what repair found in one recording."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from asd_vam.core.records import Record
from asd_vam.gaze.fixations import FixationFilter
from asd_vam.gaze.gaze import Gaze
from asd_vam.scoring.alignment import AlignmentSearch
from asd_vam.scoring.calibration import Calibration, CalibrationFit
from asd_vam.scoring.distortion import Distortion, DistortionSearch
from asd_vam.scoring.lapses import Lapse, LapseSearch
from asd_vam.scoring.playback import Playback, PlaybackSearch
from asd_vam.scoring.step import StepTest


class Repair(Record):
    """What a rule mends, and every constant of the search for it."""

    fixations: FixationFilter = FixationFilter()
    examines: bool = True
    """False under the published vote, which takes gaze as it is."""
    mends_offset: bool = True
    mends_distortion: bool = True
    mends_lag: bool = True
    mends_playback: bool = True
    mends_lapses: bool = True
    """Else a lapse stays in the score, and only a label that depends on it is withheld."""
    usual_arrival_ms: float | None = None
    """How long the cohort's eyes took to reach a target in the video. A person's lag is counted from it."""
    fitted_z: float = 1.5
    """What fitting the place of gaze can add to the z of a broken recording."""
    chance_likeness: float = 1
    """Gaze that is no more like the crowd's than this even when fitted, and not clearly in step, met it by chance."""
    noise_pull: float = 1
    """How far noisy gaze is drawn back to the crowd, in steps of the noise's variance."""
    outliving_evidence: float = 2
    """How clear a change of the error must be to overrule the targets. A child may just turn from eyes to mouth."""
    calibration: CalibrationFit = CalibrationFit()
    step: StepTest = StepTest()
    playback: PlaybackSearch = PlaybackSearch()
    alignment: AlignmentSearch = AlignmentSearch()
    distortion: DistortionSearch = DistortionSearch()
    lapses: LapseSearch = LapseSearch()


@dataclass(frozen=True, eq=False)
class Repaired:
    recorded: Gaze
    """Corrected by its targets alone. Whatever is shown as a fact about the person comes from this."""
    mended: Gaze
    """Also fitted to the crowd. The score comes from this."""
    calibration: Calibration | None = None
    by_targets: bool = False
    """The targets' correction stands, with no fit of place to the crowd."""
    playback: Playback = field(default_factory=Playback)
    lag_ms: float = 0
    distortion: Distortion = field(default_factory=Distortion)
    telling_ms: float = 0
    """The time with gaze, each moment weighed by how much timing it can show."""
    jump_z: float = 0
    step_z: float | None = None
    """How clearly the gaze is in step with the stimulus. None where no crowd saw what this person saw."""
    likeness: float = 0
    """The mean log-likelihood of the mended gaze under the crowd's maps; 0 for uniform."""
    frame: str = ""
    frame_z: float = 0
    """How much better in step the gaze is in that other frame."""
    restart_ms: float | None = None
    lapse: Lapse | None = None
    with_lapse: Self | None = None
    """Where the lapse was bad enough to be left out: the same recording with it left in."""

    @property
    def steady_lag_ms(self) -> float:
        """The size of the lag at the start, or over most of the time if that is less."""
        delay_ms = self.playback.delay_ms(self.recorded.points, self.recorded.atlas)
        return min(abs(self.lag_ms), abs(self.lag_ms + float(np.median(delay_ms)))) if len(delay_ms) else 0
