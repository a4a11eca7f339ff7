"""How far the stimuli have played, and how much usable gaze they have drawn so far."""

from collections.abc import Sequence

from asd_vam.gaze.showings import needed_tracked_ms
from asd_vam.live.programme import Item, Programme
from asd_vam.live.stage import ShownFrame
from asd_vam.live.trackers.tracker import Sample
from asd_vam.recordings.clock import LONGEST_SAMPLE_MS

# Reports come late, but a stimulus that has shown no frame for this long stands still.
_STALLED_S = 0.5


class Playback:
    """For the operator's eyes. A result is worked out afresh from the file."""

    def __init__(self, programme: Programme) -> None:
        self._programme = programme
        self.item_number = 0
        self.media_ms = 0.0
        self.usable_ms = 0.0
        self._frame: ShownFrame | None = None
        self._last_sample_s = self._last_look_s = 0.0

    @property
    def has_begun(self) -> bool:
        return self._frame is not None

    @property
    def is_over(self) -> bool:
        return self.item_number == len(self._programme.items)

    @property
    def item(self) -> Item:
        return self._programme.items[self.item_number]

    @property
    def played_share(self) -> float:
        lengths_ms = [item.duration_ms for item in self._programme.items]
        return (sum(lengths_ms[: self.item_number]) + self.media_ms) / sum(lengths_ms)

    @property
    def shown_ms(self) -> float:
        """This and the other times count only what can vote."""
        passed_ms = sum(item.voting_ms(item.duration_ms) for item in self._programme.items[: self.item_number])
        return passed_ms + (0 if self.is_over else self.item.voting_ms(self.media_ms))

    @property
    def needed_ms(self) -> float:
        return needed_tracked_ms(self._programme.voting_ms, self._programme.voting_ms)

    @property
    def has_enough(self) -> bool:
        return self.usable_ms >= needed_tracked_ms(self._programme.voting_ms, self.shown_ms)

    @property
    def is_hopeless(self) -> bool:
        return self.usable_ms + self._programme.voting_ms - self.shown_ms < self.needed_ms

    @property
    def looked_away_s(self) -> float:
        return self._last_sample_s - self._last_look_s

    def media_ms_at(self, time_s: float) -> float:
        frame = self._frame
        return self.media_ms + (1000 * (time_s - frame.time_s) if frame and not frame.is_pause else 0)

    def add_frame(self, frame: ShownFrame) -> None:
        self._frame, self.media_ms = frame, min(max(frame.media_ms, self.media_ms), self.item.duration_ms)
        if frame.is_end:
            self.item_number, self.media_ms = self.item_number + 1, 0

    def add_samples(self, samples: Sequence[Sample]) -> None:
        for sample in samples:
            frame, gaze = self._frame, sample.gaze
            is_running = frame and not frame.is_pause and sample.time_s - frame.time_s < _STALLED_S
            is_on_screen = gaze is not None and 0 <= min(gaze) <= max(gaze) <= 1
            if is_running and is_on_screen and self.item.can_vote(self.media_ms_at(sample.time_s)):
                self.usable_ms += min(1000 * (sample.time_s - self._last_sample_s), LONGEST_SAMPLE_MS)
            if is_on_screen or not is_running:
                self._last_look_s = sample.time_s
            self._last_sample_s = sample.time_s
