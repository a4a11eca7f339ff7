"""Reading video through FFmpeg's libraries."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

import av
import av.container
import numpy as np
from av.video.reformatter import VideoReformatter

from asd_vam.core.errors import InputError
from asd_vam.stimuli.picture import Pixels, Size, refuse_oversized

# Self-contained files only: a playlist could name other files or network addresses.
_FORMATS = ("mov", "matroska", "avi", "asf", "mpeg", "mpegts", "mpegvideo", "ogg", "flv", "gif", "apng", "mxf")
# Whole files end this close to the length in their header, give or take two frames.
_END_TOLERANCE_S = 0.15
_MEND = "Copy it again, or convert it to H.264 MP4."


def open_file(path: Path, also: Sequence[str] = ()) -> av.container.InputContainer:
    options = {"format_whitelist": ",".join((*_FORMATS, *also)), "protocol_whitelist": "file"}
    return av.open(str(path.resolve()), options=options, metadata_errors="ignore")


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    try:
        with open_file(path) as container:
            if not container.streams.video:
                raise InputError(f"{path}: holds no picture. Give a video or a picture.")
            yield container
    except av.FFmpegError as error:
        raise InputError(
            f"{path}: not a readable video or picture; it may be truncated or damaged ({error.strerror}). {_MEND}"
        ) from error


def video_size(path: Path) -> Size:
    """Upright, as a player shows it."""
    for frame in decoded(path):
        refuse_oversized(path, frame.width, frame.height)
        return (frame.height, frame.width) if _quarter_turns(frame) % 2 else (frame.width, frame.height)
    raise InputError(f"{path}: the video has no frame that can be read. {_MEND}")


def video_duration_ms(path: Path) -> float:
    """From the packets' timestamps, without decoding. A file that ends before its header says is refused."""
    with _opened(path) as container:
        if container.format.name == "asf" and _declared_asf_bytes(path) > path.stat().st_size:
            raise InputError(f"{path}: the video is truncated: it is smaller than its header says. {_MEND}")
        video = container.streams.video[0]
        usual_s = 1 / float(video.guessed_rate or 25)
        first_s, last_s, any_stream_last_s = np.inf, -np.inf, 0.0
        for packet in container.demux():
            stamp = packet.dts if packet.pts is None else packet.pts
            if packet.stream is video and packet.is_corrupt:
                raise InputError(f"{path}: the video is truncated or damaged: a frame is incomplete. {_MEND}")
            if stamp is None or packet.time_base is None or packet.is_discard:
                continue
            start_s = float(stamp * packet.time_base)
            end_s = start_s + (float((packet.duration or 0) * packet.time_base) or usual_s)
            any_stream_last_s = max(any_stream_last_s, end_s)
            if packet.stream is video:
                first_s, last_s = min(first_s, start_s), max(last_s, end_s)
        declared_s = (container.duration or 0) / av.time_base
        if container.format.name == "avi":
            # FFmpeg shortens a cut AVI's length to fit, but leaves its frame count.
            declared_s = float(video.frames * (video.time_base or 0))
        if last_s <= first_s or any_stream_last_s < declared_s - 2 * usual_s - _END_TOLERANCE_S:
            raise InputError(
                f"{path}: the video is truncated: it ends at {any_stream_last_s:.1f} s of {declared_s:.1f} s. {_MEND}"
            )
    return round((last_s - first_s) * 1000, 3)


def _declared_asf_bytes(path: Path) -> int:
    """FFmpeg reports no length for a cut WMV. Its File Properties object still has the size, 40 bytes in."""
    with path.open("rb") as file:
        _, _, properties = file.read(2**16).partition(UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le)
    return int.from_bytes(properties[24:32], "little")


def decoded(path: Path) -> Iterator[av.VideoFrame]:
    with _opened(path) as container:
        for frame in container.decode(container.streams.video[0]):
            if frame.is_corrupt:
                raise InputError(f"{path}: the video is truncated or damaged near {frame.time or 0:.1f} s. {_MEND}")
            yield frame


def first_frame_s(path: Path) -> float:
    """On the file's own clock, which its sound shares."""
    return next((frame.time or 0 for frame in decoded(path)), 0)


def video_comment(path: Path) -> str:
    with _opened(path) as container:
        return next((text for key, text in container.metadata.items() if key.lower() == "comment"), "")


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def upright_rgb(frame: av.VideoFrame, size: Size, scaler: VideoReformatter) -> Pixels:
    turns = _quarter_turns(frame)
    width, height = size[::-1] if turns % 2 else size
    scaled = scaler.reformat(frame, width, height, "rgb24", interpolation="AREA")
    return np.rot90(np.asarray(scaled.to_ndarray(), np.uint8), turns)
