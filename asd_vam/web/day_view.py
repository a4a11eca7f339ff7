"""The models, the files and the list of children, as the page shows them."""

from collections.abc import Mapping, Sequence
from typing import Any

from asd_vam.clinic.children import stray_error, strays
from asd_vam.clinic.day import Day, Entry
from asd_vam.clinic.file_names import numbered
from asd_vam.clinic.model_folder import Offer
from asd_vam.core.errors import listing
from asd_vam.core.language import Language, Message, catalogue, format_day, translate
from asd_vam.core.text import folded
from asd_vam.model.anonymity import anonymised
from asd_vam.reports.child.summary import model_label
from asd_vam.reports.wording import Wording
from asd_vam.web.guards import MAX_UPLOAD_MB


def whole_day(day: Day, offers: Mapping[str, Offer], refusals: Sequence[Message]) -> dict[str, Any]:
    language, entries = day.clinic.language, day.entries()
    if day.model and day.model.file_sha256 not in offers:
        # The model in use stays in use, though its file be moved or replaced.
        offers = {day.model.file_sha256: Offer(day.model.file_name, day.model.info), **offers}
    results, saved = sum(bool(entry.result) for entry in entries), sum(entry.stage == "saved" for entry in entries)
    codes = [code for code in catalogue() if code.startswith("web_")]
    return {
        "language": language,
        "texts": {code.removeprefix("web_"): catalogue()[code][language] for code in codes},
        "max_upload_mb": MAX_UPLOAD_MB,
        "models": [_offer(sha256, offer, day) for sha256, offer in offers.items()],
        "model_problems": [refusal.text(language) for refusal in refusals],
        "site": _site_choice(day),
        "file_problems": [
            {"key": key, "text": upload.refusal.text(language) if upload.refusal else waits}
            for key, upload in day.uploads.files.items()
            if not upload.recordings and (waits := translate("web_file_waits", language, file=upload.file_name))
        ],
        "children": [_child(entry, day) for entry in entries],
        "tally": translate("web_tally", language, children=len(entries), results=results, saved=saved),
        "has_unsaved_work": day.has_unsaved_work(),
    }


def result_key(entry: Entry, day: Day) -> str | None:
    """Changes when the page must fetch the result again."""
    return f"{entry.basis} {day.clinic.language}" if entry.result else None


def _offer(sha256: str, offer: Offer, day: Day) -> dict[str, Any]:
    info = anonymised(offer.info)
    words, ages = Wording.of(day.clinic.language, info.groups, info.cohort), info.cohort.age_range_years
    accuracy = {name: words.percent(getattr(info.validation, name)) for name in ("sensitivity", "specificity")}
    facts = [
        words("web_model_stimuli", names=listing((timeline.name for timeline in info.timelines), 3)),
        words("web_model_ages", span=words.span(*map(words.brief, ages))) if ages else words("web_model_no_ages"),
        words("web_model_accuracy", **accuracy),
    ]
    return {
        "key": sha256,
        "is_chosen": day.model is not None and day.model.file_sha256 == sha256,
        "name": model_label(info, sha256),
        "file": words("web_model_file", file=offer.file_name, day=words.day(info.trained_on)),
        "facts": " · ".join(facts),
        "marks": " · ".join(info.marks),
        "warning": words("card_gives_no_labels") if info.reasons_against else "",
    }


def _site_choice(day: Day) -> dict[str, Any]:
    """No options where the model has one set-up, or the clinic file names the site."""
    language, setups = day.clinic.language, day.model.info.setups if day.model else ()
    names = {setup.site or "": setup.site or translate("card_default_site", language) for setup in setups}
    is_settled = any(folded(site) == folded(day.clinic.site or "") for site in names if site)
    has_choice = (len(names) > 1 and not is_settled) or day.needs_site
    return {
        "options": list(({"": ""} | names).items()) if has_choice else [],
        "chosen": day.site if day.site in names else "",
        "is_needed": day.needs_site,
    }


def _child(entry: Entry, day: Day) -> dict[str, Any]:
    language = day.clinic.language
    unused = strays(day.model, list(entry.recordings.values())) if day.model else []
    problems = [stray_error(recording).text(language) for recording in unused]
    return {
        "key": entry.key,
        "id": numbered(entry.participant, entry.part),
        "stage": entry.stage,
        "details": entry.details.model_dump(),
        "recordings": [_recording(entry, key, language) for key in entry.recordings],
        "mix_ups": [found.message.text(language) for found in entry.mix_ups if entry.is_mix_up_open],
        "problems": [*problems, entry.problem.text(language)] if entry.problem else problems,
        "result": result_key(entry, day),
        "report_name": entry.report_name,
    }


def _recording(entry: Entry, key: str, language: Language) -> dict[str, Any]:
    recording = entry.recordings[key]
    day = f" · {format_day(recording.recorded_on, language)}" if recording.recorded_on else ""
    # The first recording stays when children are parted: the details that were typed before are its child's.
    parts = [entry.part - 1] * (entry.part > 1) + [entry.part + 1] * (key != next(iter(entry.recordings)))
    moves = [{"part": part, "id": numbered(entry.participant, part)} for part in parts]
    return {"key": key, "text": recording.place + day, "moves": moves}
