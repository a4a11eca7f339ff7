"""Records as the page shows them."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from flask import render_template
from PIL import Image

from asd_vam.clinic.results_folder import file_stem
from asd_vam.core.errors import listing
from asd_vam.core.language import catalogue, translate
from asd_vam.core.text import folded
from asd_vam.gaze.recording import Recording
from asd_vam.model.model import Model, ModelInfo, ModelStimulus
from asd_vam.reports.clinic import Clinic
from asd_vam.reports.evidence import picture_titles, segment_title
from asd_vam.reports.first_page import identity_fields
from asd_vam.reports.map_pictures import as_jpeg, segment_pictures
from asd_vam.reports.pdf import mark_sentence
from asd_vam.reports.score_chart import score_chart
from asd_vam.reports.screening_report import render_report
from asd_vam.reports.sketch import Sketch
from asd_vam.reports.summary import hundred_people, summarise
from asd_vam.reports.wording import Wording
from asd_vam.screening.gate import model_reasons
from asd_vam.screening.result import Result
from asd_vam.web.guards import MAX_UPLOAD_MB

_CHART_WIDTH, _DOTS_WIDTH = 500, 200


def choices(models: Mapping[str, ModelInfo], clinic: Clinic) -> dict[str, Any]:
    """The page's own sentences, and the models to choose from."""
    codes = [code for code in catalogue() if code.startswith("web_")]
    texts = {code.removeprefix("web_"): catalogue()[code][clinic.language] for code in codes}
    texts["too_large"] = translate("web_too_large", clinic.language, limit_mb=MAX_UPLOAD_MB)
    offers = [_offer(file_name, info, clinic) for file_name, info in models.items()]
    return {"texts": texts, "models": offers, "max_upload_bytes": MAX_UPLOAD_MB * 10**6}


def recording(found: Recording) -> dict[str, Any]:
    return {"participant": found.participant, "name": found.name, "day": found.recorded_on and str(found.recorded_on)}


def result(screened: Result, model: Model, clinic: Clinic) -> dict[str, Any]:
    summary = summarise(screened, model.info, clinic)
    words, timelines = summary.words, model.info.timelines
    html = render_template(
        "result.html",
        result=screened,
        summary=summary,
        words=words,
        marks=[mark_sentence(mark, clinic.language) for mark in screened.marks],
        identity=identity_fields(words, screened),
        score_chart=_address(score_chart(words, model.info.validation, screened.cutoff, screened, _CHART_WIDTH)),
        dots=[_address(hundred_people(meaning, _DOTS_WIDTH)) for meaning in summary.meanings],
        picture_titles=picture_titles(words),
    )
    segments = [
        vote.model_dump(exclude={"margin", "vote"})
        | {"title": segment_title(words, screened, vote, timelines), "vote": screened.score is not None and vote.vote}
        for vote in screened.votes
    ]
    pdf = b64encode(render_report(screened, model, clinic)).decode()
    return {"html": html, "segments": segments, "pdf": pdf, "pdf_name": f"{file_stem(screened.participant)}.pdf"}


def picture_strip(stimulus: ModelStimulus, segment: int) -> bytes:
    """The frame and both maps side by side, so that the replay needs one request a segment."""
    pictures = segment_pictures(stimulus, segment)
    width, height = pictures[0].size
    strip = Image.new("RGB", (width * len(pictures), height))
    for place, picture in enumerate(pictures):
        strip.paste(picture, (place * width, 0))
    return as_jpeg(strip)


def _offer(file_name: str, info: ModelInfo, clinic: Clinic) -> dict[str, Any]:
    words, ages = Wording.of(clinic.language, info.groups, info.cohort), info.cohort.age_range_years
    accuracy = {name: words.percent(getattr(info.validation, name)) for name in ("sensitivity", "specificity")}
    facts = [
        words("web_model_stimuli", names=listing((timeline.name for timeline in info.timelines), 3)),
        words("web_model_ages", span=words.span(*map(words.brief, ages))) if ages else words("web_model_no_ages"),
        words("web_model_accuracy", **accuracy),
    ]
    is_settled = any(folded(setup.site) == folded(clinic.site or "") for setup in info.setups if setup.site)
    has_choice = len(info.setups) > 1 and not is_settled
    return {
        "file": file_name,
        "name": info.name,
        "facts": " · ".join(facts),
        "marks": info.marks,
        "warning": words("card_gives_no_labels") if model_reasons(info) else "",
        "sites": [[setup.site or "", setup.site or words("card_default_site")] for setup in info.setups if has_choice],
    }


def _address(sketch: Sketch) -> str:
    return "data:image/svg+xml;base64," + b64encode(sketch.svg().encode()).decode()
