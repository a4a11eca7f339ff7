"""The page's routes. Each change to the list is answered with the whole list as it then stands."""

import mimetypes
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from flask import Blueprint, Flask, Response, abort, current_app, render_template, request
from pydantic import Field, ValidationError

from asd_vam.clinic.day import Day, Entry
from asd_vam.clinic.details import Details
from asd_vam.clinic.download import zip_of
from asd_vam.clinic.model_folder import list_models, offered_model
from asd_vam.core.errors import CodedError
from asd_vam.core.locales import LANGUAGES, language_name
from asd_vam.core.records import Record
from asd_vam.model.model import Model
from asd_vam.reports.child.screening_report import render_report
from asd_vam.screening.result import Result
from asd_vam.web import day_view, result_view
from asd_vam.web.days import Days
from asd_vam.web.guards import asked_language, guard, sent_file_name

Sent = TypeVar("Sent", bound=Record)
routes = Blueprint("page", __name__)


class _Choice(Record):
    model: str
    site: str = ""


class _Move(Record):
    part: int = Field(ge=1, le=1000)


def create_app(models: Path, days: Days) -> Flask:
    # On Windows these come from the registry, where .js can be text/plain; a browser then runs no script.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    app.config.update(MODELS=models, DAYS=days)
    app.register_blueprint(routes)
    guard(app)
    return app


def _with_day(route: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the route the asking page's list. A route that returns nothing is answered with that list."""

    @wraps(route)
    def answer(**keys: Any) -> Any:
        with _days().using(_token()) as day:
            day.clinic = replace(day.clinic, language=asked_language())
            return route(day, **keys) or day_view.whole_day(day, *list_models(current_app.config["MODELS"]))

    return answer


@routes.get("/")
def page() -> str:
    languages = {tag: language_name(tag) for tag in LANGUAGES}
    return render_template("page.html", clinic=_days().clinic, languages=languages)


@routes.post("/api/begin")
def begin() -> dict[str, str]:
    token, offered = _days().begin(), list_models(current_app.config["MODELS"])[0]
    if len(offered) == 1:
        with _days().using(token) as day:
            day.choose(offered_model(current_app.config["MODELS"], *offered))
    return {"token": token}


@routes.post("/api/leave")
def leave() -> dict[str, str]:
    _days().leave(_token())
    return {}


@routes.get("/api/day")
@_with_day
def show(day: Day) -> None:
    """Changes nothing."""


@routes.delete("/api/day")
@_with_day
def clear(day: Day) -> None:
    day.clear()


@routes.put("/api/model")
@_with_day
def choose(day: Day) -> None:
    choice = _sent(_Choice)
    same = day.model if day.model and day.model.file_sha256 == choice.model else None
    day.choose(same or offered_model(current_app.config["MODELS"], choice.model), choice.site)


@routes.post("/api/files")
@_with_day
def add_file(day: Day) -> None:
    # The file is the request's whole body: Werkzeug would put a form's upload into a temporary file.
    day.uploads.add(sent_file_name(), request.get_data())


@routes.delete("/api/files/<key>")
@_with_day
def remove_file(day: Day, key: str) -> None:
    day.uploads.remove(key)


@routes.post("/api/work")
@_with_day
def work(day: Day) -> None:
    day.screen_next()


@routes.put("/api/children/<key>/details")
@_with_day
def describe(day: Day, key: str) -> None:
    day.describe(key, _sent(Details))


@routes.post("/api/ask")
@routes.post("/api/children/<key>/ask")
@_with_day
def ask(day: Day, key: str | None = None) -> None:
    day.ask(key)


@routes.post("/api/children/<key>/accept")
@_with_day
def accept(day: Day, key: str) -> None:
    day.accept(key)


@routes.put("/api/children/<key>/recordings/<recording>")
@_with_day
def move(day: Day, key: str, recording: str) -> None:
    day.move(key, recording, _sent(_Move).part)


@routes.delete("/api/children/<key>")
@routes.delete("/api/children/<key>/recordings/<recording>")
@_with_day
def remove(day: Day, key: str, recording: str | None = None) -> None:
    day.remove(key, recording)


@routes.get("/api/children/<key>/result")
@_with_day
def result(day: Day, key: str) -> dict[str, Any]:
    entry = day.entry(key)
    return result_view.whole_result(_result(entry), _model(day), day.clinic) | {"key": day_view.result_key(entry, day)}


@routes.post("/api/children/<key>/report")
@_with_day
def report(day: Day, key: str) -> Response:
    entry = day.entry(key)
    pdf = render_report(_result(entry), _model(day), day.clinic)
    day.mark_saved(entry)
    return Response(pdf, mimetype="application/pdf")


@routes.post("/api/reports")
@_with_day
def reports(day: Day) -> Response:
    done = [entry for entry in day.entries() if entry.result]
    content = zip_of({entry.report_name: _result(entry) for entry in done}, _model(day), day.clinic)
    for entry in done:
        day.mark_saved(entry)
    return Response(content, mimetype="application/zip")


@routes.get("/api/pictures/<int:stimulus>/<int:segment>")
@_with_day
def pictures(day: Day, stimulus: int, segment: int) -> Response:
    model = _model(day)
    if stimulus >= len(model.stimuli) or segment >= len(model.info.timelines[stimulus].segments):
        abort(404)
    return Response(result_view.picture_strip(model.stimuli[stimulus], segment), mimetype="image/jpeg")


def _days() -> Days:
    days: Days = current_app.config["DAYS"]
    return days


def _token() -> str:
    return request.headers.get("X-Day", "")


def _sent(record: type[Sent]) -> Sent:
    try:
        return record.model_validate_json(request.get_data())
    except ValidationError:
        abort(400)


def _model(day: Day) -> Model:
    if day.model is None:
        raise CodedError("clinic_model_not_offered")
    return day.model


def _result(entry: Entry) -> Result:
    return entry.result or abort(404)
