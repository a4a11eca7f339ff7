"""Every text and workbook format, with the options that it needs. Mappings come from the docs."""

from benchmarks.reading import documented_options
from tests.recordings import formats
from tests.recordings.formats import text, workbook


def _documented(name, **entries):
    return documented_options(name).model_dump(exclude_none=True) | entries


def _raw_filter(gaze):
    table = formats.pro_lab_table(gaze)
    table["Eye movement type"] = table["Eye movement type"].replace("Saccade", "Fixation")
    return table.assign(**{"Recording Fixation filter name": "Raw", "Eye movement type index": table.index})


def _gazepoint_fixations(gaze):
    table = formats.gazepoint_table(gaze)
    return text(table[table.FPOGV == 1].groupby("FPOGID").tail(1), ",")


_CLIP = {"onset": {"stimulus": "clip"}}
SAMPLES = {
    "gaze table": (lambda gaze: text(formats.plain_table(gaze), ","), {}),
    "pro lab": (lambda gaze: text(formats.pro_lab_table(gaze), decimal=","), {}),
    "pro lab raw filter": (lambda gaze: text(_raw_filter(gaze)), {}),
    "pro lab xlsx": (lambda gaze: workbook(formats.pro_lab_table(gaze)), {}),
    "studio": (lambda gaze: text(formats.studio_table(gaze)), {}),
    "studio xlsx": (lambda gaze: workbook(formats.studio_table(gaze)), {}),
    "studio all-data": (formats.old_studio, {}),
    "smi raw": (lambda gaze: text(formats.smi_raw_table(gaze), na_rep="-"), {}),
    "smi samples": (formats.smi_samples, {}),
    "asc": (formats.asc, {"onset": formats.ASC_ONSET}),
    "gazepoint": (lambda gaze: text(formats.gazepoint_table(gaze), ","), {}),
    "sample report": (lambda gaze: text(formats.sample_report_table(gaze), na_rep="."), {}),
    "e-prime": (lambda gaze: text(formats.eprime_table(gaze)), {}),
    "psychopy tobii": (formats.psychopy_tobii, {}),
    "psychopy infant": (formats.psychopy_infant, {}),
    "smi stimulus column": (formats.smi_stimulus_column, {}),
    "imotions": (formats.imotions, {}),
    "older imotions": (formats.older_imotions, {}),
    "pygaze": (formats.pygaze, _documented("pygaze")),
    "tobii_research": (formats.tobii_research, _documented("tobii_research", **_CLIP)),
    "tx300": (formats.tx300, _documented("tx300", **_CLIP)),
}
FIXATIONS = {
    "fixation table": (lambda gaze: text(formats.fixation_table(gaze), ","), {}),
    "smi events": (formats.smi_events, {}),
    "asc events": (lambda gaze: formats.asc(gaze, with_samples=False), {"onset": formats.ASC_ONSET}),
    "data viewer": (lambda gaze: text(formats.data_viewer_table(gaze)).encode("utf-16"), {}),
    "gazepoint fixations": (_gazepoint_fixations, {}),
}
ALL = SAMPLES | FIXATIONS


def read_as(name, gaze):
    write, entries = ALL[name]
    return formats.read(write(gaze), "P01.txt", **entries)
