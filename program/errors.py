"""Everything that sorgu raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line imports this module before it needs pydantic
    import pydantic


class SorguError(Exception):
    """The root of sorgu's errors. The message is one sentence that names the cause.

    `code` names the kind of cause for a program, and for the page, which words it anew.
    """

    code = "error"


class InputError(SorguError):
    """A question, option or file cannot be used."""

    code = "input"


class DatabaseError(SorguError):
    """The database cannot be opened or read."""

    code = "database"


class ModelError(SorguError):
    """The language model or the embedder cannot be loaded or reached."""

    code = "model_failed"


class CancelledError(SorguError):
    """The caller stopped the question."""

    code = "cancelled"


class MissingExtraError(SorguError):
    """An optional part is not installed."""

    code = "missing_extra"

    def __init__(self, extra: str, feature: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra: in sorgu's folder, run pip install '.[{extra}]'."
        )
        self.extra = extra


class QueryError(SorguError):
    """A query did not run."""

    code = "query"
    final = False  # whether it would be wrong to mend or repair the query

    def __init__(self, message: str, sql: str) -> None:
        super().__init__(message)
        self.sql = sql


class RefusedError(QueryError):
    """The guard refused a query: it is not one read-only statement over visible data."""

    code = "refused"
    final = True


class UnknownFunctionError(RefusedError):
    """A query calls a function that may do anything. Another query may manage without it."""

    code = "unknown_function"
    final = False


class LimitError(QueryError):
    """A query went past a limit on time or size."""

    code = "limit"


def misshapen(what: str, error: "pydantic.ValidationError") -> InputError:
    """Name the first place at which a file has the wrong shape."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"])) or "its top level"
    return InputError(f"{what} is wrong at {place}: {fault['msg']}.")


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """Wrap the import of an optional part."""
    try:
        yield
    except ModuleNotFoundError:
        raise MissingExtraError(extra, feature) from None
