"""What a client is told of an error: a code, and a sentence that names no address or path."""

import logging
import re
from dataclasses import dataclass

from starlette.responses import JSONResponse

from sorgu.errors import CancelledError, InputError, QueryError, SorguError
from sorgu.message import Message

_log = logging.getLogger("sorgu.serve")
_ACCOUNT = re.compile(r"'[^']*'@'[^']*'")  # as MySQL names the user to whom it denies a table
_STATUSES = {"curators_only": 403, "not_found": 404}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "2"}}
_CULPRITS = {"database": "The database", "model": "The model", "service": "The search service"}


class ForbiddenError(InputError):
    code = "curators_only"


class NotFoundError(InputError):
    code = "not_found"


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    text: str

    def body(self) -> dict[str, str]:
        turkish = {"turkish": self.text.turkish} if isinstance(self.text, Message) else {}
        return {"error": self.text, "code": self.code} | turkish

    def response(self) -> JSONResponse:
        return JSONResponse(self.body(), self.status, _HEADERS.get(self.status))


UNEXPECTED = Problem(500, SorguError.code, "The server failed; its log has the cause.")


def problem_of(error: Exception) -> Problem:
    """A fault of the request is told in full. The cause of any other goes to the server's log."""
    if isinstance(error, InputError | QueryError | CancelledError):
        status = _STATUSES.get(error.code, 400)
        text = error.args[0]
        if isinstance(text, Message):
            return Problem(status, text.code or error.code, text)
        return Problem(status, error.code, without_account(str(error)))
    if not isinstance(error, SorguError):
        _log.error("A request failed.", exc_info=error)
        return UNEXPECTED
    return unavailable(error)


def unavailable(error: SorguError) -> Problem:
    _log.error("%s", error)
    culprit = _CULPRITS.get(error.code.partition("_")[0], "The server")
    text = f"{culprit} cannot be used now ({error.code}); the server's log has the cause."
    return Problem(503, error.code, text)


def without_account(text: str) -> str:
    return _ACCOUNT.sub("…", text) if _ACCOUNT.search(text) else text  # a Message stays one
