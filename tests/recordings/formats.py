"""One made-up recording, and a writer for each export format."""

import gzip
import io
import json
from dataclasses import dataclass

import numpy as np
import openpyxl
import pandas as pd

from asd_vam.core.geometry import Screen
from asd_vam.recordings.export import read_upload
from asd_vam.recordings.options import ReadOptions
from tests.cohorts import SCREEN

STEP_MS = 10
# The recording's clock at the onset, and how long it records before and after the stimulus.
ONSET_MS, MARGIN_MS = 5000, 200
SIZE = f"{SCREEN['width_px']}", f"{SCREEN['height_px']}"


def options(**entries):
    return ReadOptions.model_validate({"screen": Screen(**SCREEN)} | entries)


def read(content, name="export.txt", **entries):
    """The one recording in this text."""
    (recording,) = read_upload(name, content.encode() if isinstance(content, str) else content, options(**entries))
    return recording


@dataclass(frozen=True)
class Gaze:
    """Samples at 100 Hz, from MARGIN_MS before the onset. `fixation` numbers each sample's fixation, or is 0."""

    rows: pd.DataFrame
    duration_ms: int

    @property
    def shown(self):
        return self.rows[self.rows.on]

    @property
    def fixations(self):
        groups = self.rows[self.rows.fixation > 0].groupby("fixation")
        table = groups.agg(t=("t", "min"), duration=("t", "size"), x=("x", "mean"), y=("y", "mean"), on=("on", "all"))
        return table.assign(duration=table.duration * STEP_MS)


def simulate(places=((400, 300), (1200, 600), (800, 450), (300, 700), (1300, 200), (600, 500)), dwell_ms=400):
    """Fixations of `dwell_ms` that open with a saccade of three samples; the third ends in a blink of 150 ms."""
    dwell, margin = dwell_ms // STEP_MS, MARGIN_MS // STEP_MS
    places = np.array([(800, 450), *places, (800, 450)], float)
    number = np.repeat(np.arange(len(places)), [margin, *[dwell] * (len(places) - 2), margin])
    step = np.arange(len(number)) - np.searchsorted(number, number)
    way = np.minimum((step + 1) / 3, 1)[:, None]
    points = (places[np.maximum(number - 1, 0)] * (1 - way) + places[number] * way).round()
    points += np.random.default_rng(0).integers(-1, 2, points.shape)
    is_lost = (number == 3) & (step >= dwell - 15)
    points[is_lost] = np.nan
    t = (np.arange(len(number)) - margin) * STEP_MS
    duration_ms = (len(places) - 2) * dwell_ms
    fixation = np.where(is_lost | (step < 3), 0, number + 1)
    on = (t >= 0) & (t < duration_ms)
    rows = pd.DataFrame({"t": t, "x": points[:, 0], "y": points[:, 1], "lost": is_lost, "fixation": fixation, "on": on})
    return Gaze(rows.assign(clock=t + ONSET_MS), duration_ms)


def text(table, sep="\t", **settings):
    return pd.DataFrame(table).to_csv(sep=sep, index=False, lineterminator="\n", **settings)


def workbook(*tables):
    book = openpyxl.Workbook()
    for number, table in enumerate(tables):
        sheet = book.create_sheet() if number else book.active
        for row in [list(table.columns), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def _movement(rows, fixation="Fixation", lost="EyesNotFound"):
    return np.where(rows.lost, lost, np.where(rows.fixation > 0, fixation, "Saccade"))


def _with_events(samples, time, events):
    return pd.concat([pd.DataFrame(events), samples]).sort_values(time, kind="stable")[
        list(dict.fromkeys([*samples.columns, *events]))
    ]


def plain_table(gaze):
    rows = gaze.shown
    return pd.DataFrame({"participant": "P01", "stimulus": "clip", "time_ms": rows.t, "x_px": rows.x, "y_px": rows.y})


def fixation_table(gaze):
    rows = gaze.fixations[gaze.fixations.on]
    table = {"time_ms": rows.t, "x_px": rows.x, "y_px": rows.y, "duration_ms": rows.duration}
    return pd.DataFrame({"participant": "P01", "stimulus": "clip"} | table)


def pro_lab_table(gaze):
    rows = gaze.rows
    media = {"Stimulus name": "clip", "Media name": "Clip.MP4", "Media width": 1600, "Media height": 900}
    media |= {"Media position X (DACSpx)": 0, "Media position Y (DACSpx)": 0}
    shown = {f"Presented {name}": value for name, value in media.items()}
    shown |= {"Original Media width": 1280, "Original Media height": 720}
    samples = pd.DataFrame(
        {
            "Recording timestamp": rows.clock,
            "Sensor": "Eye Tracker",
            "Gaze point X": rows.x,
            "Gaze point Y": rows.y,
            **{f"Validity {side}": np.where(rows.lost, "Invalid", "Valid") for side in ("left", "right")},
            **{name: pd.Series(value, rows.index).where(rows.on) for name, value in shown.items()},
            "Eye movement type": _movement(rows),
            "Eye movement type index": rows.fixation,
        }
    )
    events = {
        "Recording timestamp": [ONSET_MS, ONSET_MS + gaze.duration_ms],
        "Event": ["VideoStimulusStart", "VideoStimulusEnd"],
        "Event value": "clip",
    }
    context = {
        "Participant name": "P01",
        "Recording name": "Recording1",
        "Recording date": "2025-05-06",
        "Recording Fixation filter name": "Tobii I-VT (Fixation)",
        "Recording resolution height": SIZE[1],
        "Recording resolution width": SIZE[0],
        "Average calibration accuracy (degrees)": 0.45,
    }
    return _with_events(samples, "Recording timestamp", events).assign(**context).reset_index(drop=True)


def studio_table(gaze):
    rows = gaze.rows
    samples = pd.DataFrame(
        {
            "RecordingTimestamp": rows.clock,
            "MediaName": np.where(rows.on, "clip.avi", ""),
            "FixationIndex": rows.fixation.where(rows.fixation > 0),
            "GazeEventType": _movement(rows, lost="Unclassified"),
            "GazePointX (ADCSpx)": rows.x,
            "GazePointY (ADCSpx)": rows.y,
            **{f"Validity{side}": 4 * rows.lost for side in ("Left", "Right")},
        }
    )
    events = {
        "RecordingTimestamp": [ONSET_MS, ONSET_MS + gaze.duration_ms],
        "StudioEvent": ["MovieStart", "MovieEnd"],
        "StudioEventData": "clip.avi",
    }
    context = {"ParticipantName": "P01", "RecordingResolution": " x ".join(SIZE)}
    return _with_events(samples, "RecordingTimestamp", events).assign(**context)


def old_studio(gaze):
    names = {"RecordingTimestamp": "Timestamp", "MediaName": "StimuliName", "StudioEvent": "Event"}
    names |= {"StudioEventData": "Descriptor", "GazePointX (ADCSpx)": "GazePointX", "GazePointY (ADCSpx)": "GazePointY"}
    table = studio_table(gaze).rename(columns=names).drop(columns=["GazeEventType", "ParticipantName"])
    table["StimuliName"] = table["StimuliName"].replace("", "No media")
    return "Data properties:\n\nParticipant:\tP01\n\n" + text(table, decimal=",")


def smi_raw_table(gaze):
    rows = gaze.rows
    eyes = {f"Category {side}": _movement(rows, lost="Blink") for side in ("Right", "Left")}
    for side in ("Right", "Left"):
        eyes |= {f"Point of Regard {side} {axis.upper()} [px]": rows[axis].fillna(0) for axis in "xy"}
    samples = pd.DataFrame(
        {"RecordingTime [ms]": rows.clock, "Stimulus": np.where(rows.on, "clip.avi", "NoImage")} | eyes
    )
    separator = {"RecordingTime [ms]": [ONSET_MS - MARGIN_MS, ONSET_MS], "Stimulus": ["NoImage", "clip.avi"]}
    separator |= {"Category Right": "Separator", "Category Left": "Separator"}
    return _with_events(samples, "RecordingTime [ms]", separator).assign(Participant="P01")


def _in_time_order(lines):
    return "".join(f"{line}\n" for _, line in sorted(lines, key=lambda pair: pair[0]))


def _smi_messages(gaze):
    return [(ONSET_MS, "clip.avi"), (ONSET_MS + 500, "UE-keypress a"), (ONSET_MS + gaze.duration_ms, "end, thanks.jpg")]


def smi_samples(gaze):
    lines = [(at, f"{at * 1000}\tMSG\t1\t# Message: {name}") for at, name in _smi_messages(gaze)]
    for row in gaze.rows.fillna(0).itertuples():
        lines.append((row.clock, f"{row.clock * 1000}\tSMP\t1" + f"\t{row.x:.2f}\t{row.y:.2f}" * 2))
    preamble = f"## [iView]\n## Subject:\tP01   \n## Calibration Area:\t{SIZE[0]}\t{SIZE[1]}\n## \n"
    return (
        preamble + "Time\tType\tTrial\tL POR X [px]\tL POR Y [px]\tR POR X [px]\tR POR Y [px]\n" + _in_time_order(lines)
    )


def smi_events(gaze):
    lines = [(at, f"UserEvent,1,1,{at * 1000},# Message: {name}") for at, name in _smi_messages(gaze)]
    for row in gaze.fixations.itertuples():
        start, length = (row.t + ONSET_MS) * 1000, row.duration * 1000
        fields = f"1,{row.Index},{start},{start + length},{length},{row.x:.2f},{row.y:.2f},9,9"
        lines += [(row.t + ONSET_MS, f"Fixation {side},{fields}") for side in "LR"]
    return (
        "[BeGaze]\nSample Rate:\t100\nSubject:\tP01\n\nTable Header for Fixations:\n"
        "Event Type,Trial,Number,Start,End,Duration,Location X,Location Y,Dispersion X,Dispersion Y\n\n"
        "Table Header for User Events:\nEvent Type,Trial,Number,Start,Description\n\n" + _in_time_order(lines)
    )


def asc(gaze, with_samples=True):
    first, end = ONSET_MS - MARGIN_MS, ONSET_MS + gaze.duration_ms
    lines = [(ONSET_MS - 7, f"MSG\t{ONSET_MS - 7} -7 SYNCTIME"), (end, f"MSG\t{end} blank_screen")]
    for row in gaze.rows.itertuples() if with_samples else ():
        point = "   .\t   .\t    0.0" if row.lost else f"{row.x:7.1f}\t{row.y:7.1f}\t  900.0"
        lines.append((row.clock, f"{row.clock}\t{point}\t..."))
    for row in gaze.fixations.itertuples():
        start, last = row.t + ONSET_MS, row.t + ONSET_MS + row.duration - STEP_MS
        lines.append((last, f"EFIX R   {start}\t{last}\t{row.duration}\t{row.x:7.1f}\t{row.y:7.1f}\t900"))
    return (
        "** CONVERTED FROM P01.edf\n** DATE: Tue May  6 08:43:40 2025\n\nMSG\t10 DISPLAY_COORDS 0 0 1599 899\n"
        "   5107.4  224.55  525.97\nMSG\t90 !CAL VALIDATION HV9 R RIGHT GOOD ERROR 0.61 avg. 0.80 max\n"
        f"MSG\t{first - 50} TRIALID 0\nSTART\t{first} \tRIGHT\tSAMPLES\tEVENTS\nEVENTS\tGAZE\tRIGHT\n"
        f"{_in_time_order(lines)}END\t{end + MARGIN_MS} \tSAMPLES\tEVENTS\n"
        f"MSG\t{end + 300} !V TRIAL_VAR video clip.xvd\nMSG\t{end + 301} TRIAL_RESULT 0\n"
    )


ASC_ONSET = {"pattern": "SYNCTIME", "end_pattern": "blank_screen", "name_pattern": "TRIAL_VAR video (.+)"}


def data_viewer_table(gaze):
    names = {"participant": "RECORDING_SESSION_LABEL", "stimulus": "video", "duration_ms": "CURRENT_FIX_DURATION"}
    names |= {"time_ms": "CURRENT_FIX_START", "x_px": "CURRENT_FIX_X", "y_px": "CURRENT_FIX_Y"}
    return fixation_table(gaze).rename(columns=names).assign(TRIAL_INDEX=1, video="clip.xvd", condition="social")


def gazepoint_table(gaze):
    rows = gaze.shown
    began_s = rows.groupby("fixation").t.transform("min") / 1000
    # Rows that are not valid keep the last numbers.
    x, y = rows.x.ffill() / 1600, rows.y.ffill() / 900
    table = {"MEDIA_ID": 0, "MEDIA_NAME": "clip", "TIME(2025/05/06 11:57:50.638)": rows.t / 1000, "TIMETICK(f=1)": 1}
    table |= {"FPOGX": x, "FPOGY": y, "FPOGS": began_s, "FPOGD": rows.t / 1000 - began_s + STEP_MS / 1000}
    table |= {"FPOGID": rows.fixation.cummax(), "FPOGV": 1 * (rows.fixation > 0)}
    return pd.DataFrame(table | {"BPOGX": x, "BPOGY": y, "BPOGV": 1 * ~rows.lost, "": ""})


def write_bids(folder, gaze, origin=("top", "left"), eyes=1):
    """With sidecars inherited from the data set's root. Returns the first eye's file."""
    rows, run = gaze.rows, folder / "sub-P01" / "beh" / "sub-P01_task-view"
    run.parent.mkdir(parents=True)
    sidecars = {
        "physio": {
            "Columns": ["timestamp", "x_coordinate", "y_coordinate"],
            "StartTime": -MARGIN_MS / 1000,
            "timestamp": {"Units": "ms"},
            "x_coordinate": {"Units": "pixel"},
        },
        "physioevents": {"Columns": ["onset", "duration", "trial_type"], "OnsetSource": "timestamp"},
        "events": {"StimulusPresentation": {"ScreenResolution": [1599, 899], "ScreenOrigin": origin}},
    }
    for suffix, content in sidecars.items():
        (folder / f"task-view_{suffix}.json").write_text(json.dumps(content))
    x = rows.x - {"left": 0, "center": 800}[origin[1]]
    y = {"top": rows.y, "bottom": 900 - rows.y, "center": 450 - rows.y}[origin[0]]
    fixations = {"onset": gaze.fixations.t + ONSET_MS, "duration": gaze.fixations.duration / 1000, "kind": "fixation"}
    for eye in range(1, eyes + 1):
        apart = 0 if eyes == 1 else 20 * eye - 30
        for suffix, table in {"physio": {"t": rows.clock, "x": x + apart, "y": y}, "physioevents": fixations}.items():
            content = gzip.compress(text(table, header=False, na_rep="n/a").encode("utf-8-sig"))
            run.with_name(f"{run.name}_recording-eye{eye}_{suffix}.tsv.gz").write_bytes(content)
    events = {"onset": [0], "duration": gaze.duration_ms / 1000, "stim_file": "videos/clip.mp4"}
    run.with_name(f"{run.name}_events.tsv").write_text(text(events))
    return run.with_name(f"{run.name}_recording-eye1_physio.tsv.gz")


def pygaze(gaze):
    marks = {-100: "IMAGENAME clip.mp4", 0: "image online at 7", gaze.duration_ms: "image offline at 9"}
    lines = [(ONSET_MS + at, f"{ONSET_MS + at}\t{mark}") for at, mark in marks.items()]
    for row in gaze.rows.fillna(-1).itertuples():
        lines.append((row.clock, f"{row.clock}\t" + f"\t{row.x}\t{row.y}\t{1 - row.lost}" * 2))
    header = "TimeStamp\tEvent" + "".join(f"\tGazePointX{s}\tGazePointY{s}\tValidity{s}" for s in ("Left", "Right"))
    return f"pygaze initiation report start\naccuracy (in pixels): LX=3.1, LY=2.7\n{header}\n{_in_time_order(lines)}"


def tobii_research(gaze):
    rows = gaze.shown
    points = [f"({x / 1600}, {y / 900})" for x, y in zip(rows.x, rows.y, strict=True)]
    table = {"system_time_stamp": "1.56e+15", "device_time_stamp": rows.clock * 1000}
    for side in ("right", "left"):
        table |= {f"{side}_gaze_point_on_display_area": points, f"{side}_gaze_point_validity": 1 - rows.lost}
    return text(table, ";").replace("\n", "\r\r\n")


def tx300(gaze):
    rows, table = gaze.shown, {"Time": gaze.shown.clock * 1000}
    for side in "LR":
        table |= {
            f"{side}GazePos2dx": rows.x / 1600,
            f"{side}GazePos2dy": rows.y / 900,
            f"{side}Validity": 4 * rows.lost,
        }
    return text(table, na_rep="-1.0000")


def sample_report_table(gaze):
    rows = gaze.shown
    table = {"RECORDING_SESSION_LABEL": "P01", "TRIAL_INDEX": 1, "TIMESTAMP": rows.clock, "SAMPLE_MESSAGE": "."}
    table |= {"LEFT_GAZE_X": np.nan, "LEFT_GAZE_Y": np.nan, "RIGHT_GAZE_X": rows.x, "RIGHT_GAZE_Y": rows.y}
    table |= {"RIGHT_IN_BLINK": 1 * rows.lost, "RIGHT_IN_SACCADE": 1 * (rows.fixation == 0)}
    return pd.DataFrame(table | {"RIGHT_INTEREST_AREA_LABEL": "face", "video": "clip.xvd", "condition": "social"})


def eprime_table(gaze):
    rows = gaze.rows
    table = {"Subject": "P01", "Session": 1, "ID": rows.index + 1, "TETTime": rows.clock + 1.7e12, "RTTime": rows.clock}
    for side in ("Left", "Right"):
        table |= {f"XGazePos{side}Eye": rows.x / 1600, f"YGazePos{side}Eye": rows.y / 900}
        table |= {f"Validity{side}Eye": 4 * rows.lost}
    return pd.DataFrame(table | {"TrialId": 1, "Movie": np.where(rows.on, "clip.wmv", "")}).fillna(-1)


def psychopy_tobii(gaze, px_per_unit=(1, 1), embedded=False):
    rows, table = gaze.rows, {"TimeStamp": gaze.rows.t + float(MARGIN_MS)}
    # Off the exact centre, which reads as lost gaze when it is the origin.
    x, y = (rows.x - 799.99) / px_per_unit[0], (450 - rows.y) / px_per_unit[1]
    for side in ("Left", "Right"):
        table |= {f"GazePointX{side}": x, f"GazePointY{side}": y, f"Pupil{side}": 3.5, f"Validity{side}": 1 - rows.lost}
    samples = pd.DataFrame(table | {"GazePointX": x, "GazePointY": y})
    events = {"TimeStamp": [MARGIN_MS, MARGIN_MS + gaze.duration_ms], "Event": ["clip.mp4", "end.png"]}
    body = text(_with_events(samples, "TimeStamp", events)) if embedded else text(samples, na_rep="nan") + text(events)
    return f"Recording date:\t2025/05/06\nRecording resolution:\t1600 x 900\n\nSession Start\n{body}Session End\n\n"


def psychopy_infant(gaze, units="pix", px_per_unit=(1, 1)):
    content = psychopy_tobii(gaze, px_per_unit).replace("TimeStamp\tEvent\n", "")
    return content.replace("\nSession Start", f"PsychoPy units:\t{units}\nSession Start")


def smi_stimulus_column(gaze):
    rows = gaze.rows.fillna(0)
    table = {"Time": rows.clock * 1000, "Type": "SMP", "Trial": 1, "B POR X [px]": rows.x, "B POR Y [px]": rows.y}
    return "## Subject:\tP01\n" + text(table | {"Stimulus": np.where(rows.on, "clip.avi", "-")})


def older_imotions(gaze):
    rows = gaze.rows[gaze.rows.t < gaze.duration_ms].fillna(-1)
    table = {"Name": "P01", "StimulusName": "clip", "SlideType": np.where(rows.on, "TestImage", "BlackInterslide")}
    table |= {"EventSource": "ET", "Timestamp": "20250506_100008500", "TimeSignal": rows.clock, "GazeEventType": ""}
    table |= {f"Gaze{side}{axis}": rows[axis] for side in ("Left", "Right") for axis in "xy"}
    samples = pd.DataFrame(table)
    skin = samples[::3].assign(EventSource="Shimmer", TimeSignal=rows.clock[::3] + 4)
    return "#Study name: demo\n\n" + text(pd.concat([samples, skin]).sort_values("TimeSignal"))


def imotions(gaze):
    rows = gaze.rows.fillna(-1)
    table = {"Timestamp": rows.clock, "SourceStimuliName": "clip"}
    for side in ("Left", "Right"):
        table |= {f"ET_Gaze{side}x": rows.x, f"ET_Gaze{side}y": rows.y, f"ET_Validity{side}": 4 * rows.lost}
    times_ms = [ONSET_MS - MARGIN_MS, ONSET_MS, ONSET_MS + 4, ONSET_MS + gaze.duration_ms]
    others = {"Timestamp": times_ms, "SourceStimuliName": "clip", "GSR": [None, None, 3.2, None]}
    others["SlideEvent"] = ["StartSlide", "StartMedia", None, "EndMedia"]
    preamble = "#INFO,,\n#Respondent Name,P01,\n#Channel identifier,Timestamp,ET_GazeLeftx\n#DATA,,\n"
    return preamble + text(_with_events(pd.DataFrame(table), "Timestamp", others), ",")
