"""The page's routes. No request leaves anything behind: the browser sends the export again when it is needed again."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request
from pydantic import Field, TypeAdapter, ValidationError

from asd_vam.clinic.model_folder import list_models, offered_model
from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.locales import LANGUAGES, language_name
from asd_vam.core.records import Record
from asd_vam.gaze.export import read_upload
from asd_vam.gaze.recording import Recording
from asd_vam.model.model import Model
from asd_vam.reports.clinic import Clinic
from asd_vam.screening.screen import choose_setup, screen_recording
from asd_vam.study.setup import Setup
from asd_vam.web import views
from asd_vam.web.guards import asked_language, guard
from asd_vam.workflows.screen import child_of


class _Pick(Record):
    """One of an export's recordings, with what the clinician typed about it."""

    index: int = Field(ge=0)
    name: str | None = None
    age_years: float | None = None
    sex: str | None = None


def create_app(models: Path, clinic: Clinic) -> Flask:
    app = Flask(__name__)
    guard(app)

    def uploaded() -> tuple[Model, Setup, tuple[Recording, ...]]:
        model, file = offered_model(models, request.form["model"]), request.files["file"]
        setup = choose_setup(model, request.form.get("site") or clinic.site, clinic.screen)
        return model, setup, read_upload(file.filename or "export", file.read(), setup.read_options, checked=False)

    @app.get("/")
    def page() -> str:
        languages = {language: language_name(language) for language in LANGUAGES}
        return render_template("page.html", language=clinic.language, languages=languages, clinic=clinic)

    @app.get("/api/choices")
    def choices() -> dict[str, Any]:
        return views.choices(list_models(models)[0], replace(clinic, language=asked_language()))

    @app.post("/api/recordings")
    def recordings() -> list[dict[str, Any]]:
        return [views.recording(found) for found in uploaded()[2]]

    @app.post("/api/screen")
    def screen() -> list[dict[str, Any]]:
        model, setup, found = uploaded()
        speaking = replace(clinic, language=asked_language())
        return [_screened(model, setup, found[pick.index], pick, speaking) for pick in _picks(len(found))]

    @app.get("/api/pictures/<int:stimulus>/<int:segment>")
    def pictures(stimulus: int, segment: int) -> Response:
        stimuli = offered_model(models, request.args["model"]).stimuli
        if stimulus >= len(stimuli) or segment >= len(stimuli[stimulus].reference):
            abort(404)
        return Response(views.picture_strip(stimuli[stimulus], segment), mimetype="image/jpeg")

    return app


def _picks(recordings: int) -> list[_Pick]:
    try:
        picks = TypeAdapter(list[_Pick]).validate_json(request.form["picks"])
    except ValidationError:
        abort(400)
    if len(picks) > recordings or any(pick.index >= recordings for pick in picks):
        abort(400)
    return picks


def _screened(model: Model, setup: Setup, recording: Recording, pick: _Pick, clinic: Clinic) -> dict[str, Any]:
    """One recording's error must not cost the others their results."""
    try:
        if pick.age_years is None:
            raise CodedError("web_age_required", participant=recording.participant)
        child = child_of(recording.participant, pick.name, pick.age_years, pick.sex)
        result = screen_recording(model, recording, child=child, setup=setup, language=clinic.language)
    except InputError as error:
        return {"error": error.text(clinic.language)}
    return views.result(result, model, clinic)
