"""What keeps a child's data on this computer and out of logs."""

from typing import TypeVar
from urllib.parse import unquote

from flask import Flask, Response, abort, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import Forbidden, HTTPException, RequestEntityTooLarge, SecurityError

from asd_vam.clinic.screenings import logged_fault
from asd_vam.core.errors import CodedError, InputError
from asd_vam.core.language import Language, translate
from asd_vam.core.locales import find_language
from asd_vam.core.records import Record

Sent = TypeVar("Sent", bound=Record)
# Ours: an upload is held in memory several times over, and a clinic's computer may have only 8 GB.
MAX_UPLOAD_MB = 300
MAX_REQUEST_BYTES = (MAX_UPLOAD_MB + 1) * 10**6
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    "media-src blob:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guard(app: Flask) -> None:
    # Checking the host stops a site whose own name has been pointed at this computer.
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    app.before_request(_refuse_other_origins)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, _in_plain_words)


def asked_language() -> Language:
    return find_language(request.args.get("language", "")) or "en"


def sent_file_name() -> str:
    """In a header, since an address may end up in the browser's history."""
    return unquote(request.headers.get("X-File-Name", "export"))


def sent_record(record: type[Sent]) -> Sent:
    try:
        return record.model_validate_json(request.get_data())
    except ValidationError:
        abort(400)


def _refuse_other_origins() -> None:
    own_origin = request.host_url.rstrip("/")
    if (request.origin or own_origin) != own_origin or request.headers.get("Sec-Fetch-Site", "none") not in (
        "none",
        "same-origin",
    ):
        raise Forbidden


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _in_plain_words(error: Exception) -> tuple[Response, int]:
    language = asked_language()
    if isinstance(error, InputError):
        code = error.message.code if isinstance(error, CodedError) else None
        return jsonify(error=error.text(language), code=code), 422
    if isinstance(error, RequestEntityTooLarge):
        return jsonify(error=translate("web_too_large", language, file=sent_file_name(), limit_mb=MAX_UPLOAD_MB)), 413
    if isinstance(error, Forbidden | SecurityError):
        return jsonify(error=translate("web_foreign", language)), 403
    if isinstance(error, HTTPException):
        return jsonify(error=translate("web_bad_request", language)), error.code or 400
    return jsonify(error=logged_fault(error).text(language)), 500
