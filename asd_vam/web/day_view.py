"""The models, the files and the list of children, as the page shows them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from asd_vam.clinic.brief import mark_of
from asd_vam.clinic.children import stray_error, strays
from asd_vam.clinic.day import Day, Removal
from asd_vam.clinic.entry import Entry
from asd_vam.clinic.file_names import numbered
from asd_vam.clinic.model_folder import Offer
from asd_vam.core.errors import listing
from asd_vam.core.language import Language, Message, format_day, sentences_in, translate
from asd_vam.core.text import folded
from asd_vam.model.anonymity import anonymised
from asd_vam.reports.card.sections import rare_sexes
from asd_vam.reports.child.summary import model_code, model_label
from asd_vam.reports.pdf.wording import Wording
from asd_vam.web.guards import MAX_UPLOAD_MB


def whole_day(day: Day, language: Language, offers: Mapping[str, Offer], refusals: Sequence[Message]) -> dict[str, Any]:
    entries, folder = day.entries(), day.folder
    if day.model and day.model.file_sha256 not in offers:
        # The model in use stays in use, though its file be moved or replaced.
        offers = {day.model.file_sha256: Offer(day.model.file_name, day.model.info), **offers}
    saved, has_unsaved_work = sum(entry.is_done for entry in entries), day.has_unsaved_work()
    waiting = [upload.file_name for upload in day.uploads.files.values() if upload.is_waiting]
    codes = [code for code in sentences_in(language) if code.startswith("web_")]
    return {
        "language": language,
        "texts": {code.removeprefix("web_"): sentences_in(language)[code] for code in codes},
        "max_upload_mb": MAX_UPLOAD_MB,
        "models": [_offer(sha256, offer, day, language) for sha256, offer in offers.items()],
        "model_problems": [refusal.text(language) for refusal in refusals],
        "site": _site_choice(day, language),
        "storage": translate("web_saves_in", language, folder=str(folder.path))
        if folder
        else translate("web_privacy", language),
        "folder_problems": [found.text(language) for found in (*folder.failures, *folder.notices)] if folder else [],
        "waiting": translate("web_file_waits", language, files=listing(waiting)) if waiting else "",
        "file_problems": [
            {"key": key, "text": upload.refusal.text(language)}
            for key, upload in day.uploads.files.items()
            if upload.refusal and not upload.is_dismissed
        ],
        "children": [_child(entry, day, language) for entry in entries],
        "removal": _removal(day.removals[-1], language) if day.removals else None,
        "tally": translate("web_tally", language, children=len(entries), saved=saved, open=len(entries) - saved),
        "is_empty": not day.uploads.files,
        "has_unsaved_work": has_unsaved_work,
        "is_lost_on_leaving": has_unsaved_work and not (folder and folder.holds_list),
    }


def _offer(sha256: str, offer: Offer, day: Day, language: Language) -> dict[str, Any]:
    info = anonymised(offer.info)
    words, ages = Wording.for_model(language, info), info.scorer.coverage.ages_years
    accuracy = {name: words.percent(getattr(info.validation, name)) for name in ("sensitivity", "specificity")}
    facts = [
        words("web_model_stimuli", names=listing((timeline.name for timeline in info.timelines), 3)),
        *([words("web_model_ages", span=words.span(*map(words.age, ages)))] if ages else []),
        *(sentence.removesuffix(".") for sentence in rare_sexes(words, info.scorer.coverage)),
        words("web_model_accuracy", count=len(info.scorer.norm.ranks_z), **accuracy),
    ]
    return {
        "key": sha256,
        "is_chosen": day.model is not None and day.model.file_sha256 == sha256,
        "name": model_label(info, sha256),
        "file": words("web_model_file", file=offer.file_name, day=words.day(info.trained_on)),
        "facts": " · ".join(facts),
        "marks": mark_of(info, language),
        "warning": words("card_gives_no_labels") if info.reasons_against else "",
    }


def _site_choice(day: Day, language: Language) -> dict[str, Any]:
    """No options where the model has one set-up, or the clinic file names the site."""
    setups = day.model.info.setups if day.model else ()
    names = {setup.site or "": setup.site or translate("card_default_site", language) for setup in setups}
    is_settled = any(folded(site) == folded(day.clinic.site or "") for site in names if site)
    has_choice = (len(names) > 1 and not is_settled) or day.needs_site
    return {
        "options": list(({"": ""} | names).items()) if has_choice else [],
        "chosen": day.site if day.site in names else "",
        "is_needed": day.needs_site,
    }


def _child(entry: Entry, day: Day, language: Language) -> dict[str, Any]:
    assert day.model
    recordings, brief = list(entry.recordings.values()), day.reports.brief(entry, day.model, language)
    problems = [*map(stray_error, strays(day.model, recordings)), *filter(None, [entry.problem])]
    has_moved = entry.stage == "saved" and entry.saved is not None and day.reports.has_left_folder(entry.saved)
    whose = translate("web_whose", language, recordings=listing(recording.place for recording in recordings))
    return {
        "key": entry.key,
        "id": entry.shown_id,
        "stage": "moved" if has_moved else entry.stage,
        "is_busy": entry.is_busy,
        "is_done": entry.is_done,
        "details": entry.details.model_dump(),
        "recordings": [_recording(entry, key, language) for key in entry.recordings],
        "mix_ups": [found.message.text(language) for found in entry.mix_ups if entry.is_mix_up_open],
        "whose": whose if entry.are_details_in_doubt and not entry.is_mix_up_open else "",
        "problems": [problem.text(language) for problem in problems],
        "remark": _remark(entry, has_moved, language),
        "result": entry.basis if entry.result else None,
        "brief": brief and asdict(brief),
        "report_name": entry.report_name,
    }


def _remark(entry: Entry, has_moved: bool, language: Language) -> str:
    """About the child's file in the folder."""
    if entry.saved and entry.stage == "other_model":
        model = model_code(entry.saved.model_sha256)
        return translate("web_saved_by_model", language, file=entry.saved.file_name, model=model)
    if entry.saved and entry.saved.digest and entry.stage == "saved":
        return translate("web_left_folder" if has_moved else "web_saved_as", language, file=entry.saved.file_name)
    if entry.outdated:
        return translate("web_outdated", language, file=entry.outdated.file_name)
    return ""


def _recording(entry: Entry, key: str, language: Language) -> dict[str, Any]:
    recording = entry.recordings[key]
    day = f" · {format_day(recording.recorded_on, language)}" if recording.recorded_on else ""
    # The first recording stays when children are parted: the details that were typed before are its child's.
    parts = [entry.part - 1] * (entry.part > 1) + [entry.part + 1] * (key != next(iter(entry.recordings)))
    moves = [{"part": part, "id": numbered(entry.participant, part)} for part in parts]
    return {"key": key, "text": recording.place + day, "moves": moves}


def _removal(removal: Removal, language: Language) -> dict[str, str]:
    entry = removal.entry
    is_whole = removal.recordings == entry.recordings.keys()
    what = entry.shown_id if is_whole else listing(entry.recordings[key].place for key in removal.recordings)
    sentences = [translate("web_removed", language, what=what)]
    if (report := entry.saved or entry.outdated) and report.digest:
        sentences.append(translate("web_report_stays", language, file=report.file_name))
    return {"key": removal.key, "text": " ".join(sentences)}
