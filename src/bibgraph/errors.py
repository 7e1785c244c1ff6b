"""The one family of exceptions. Every message is a line that says where, what, and what to do."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice

_MOST_CHOICES = 60


class BibgraphError(Exception):
    """The job was not done, and nothing was changed."""


class InputError(BibgraphError):
    """A file, record, mapping, shape or option cannot be used."""


class OutputError(BibgraphError):
    """The result cannot be written."""


class QueryError(BibgraphError):
    """A query cannot be found, bound or run."""


class QueryTimeout(QueryError):
    """A query ran past its time limit and was stopped."""


class RecordError(InputError):
    """One record cannot be read. A build sets it aside and goes on."""


@contextmanager
def naming_errors(file: object) -> Iterator[None]:
    """Put the file's name before the message of any failure to read it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except OSError as error:
        raise InputError(f"{file}: cannot be read: {error.strerror or error}") from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, if any is near."""
    nearest = get_close_matches(name, sorted(known), n=1, cutoff=0.5)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def choices_for(name: str, known: Collection[str], lead: str = "the choices are") -> str:
    """As `suggestion`, and then the known names themselves."""
    listed = ", ".join(islice(known, _MOST_CHOICES)) or "none"
    more = f" and {len(known) - _MOST_CHOICES:,} more" if len(known) > _MOST_CHOICES else ""
    return f"; {lead} {listed}{more}{suggestion(name, known)}"


def refuse_newer(what: object, found: object, newest: int) -> None:
    """`found` is the format that a stored file says it is in."""
    if isinstance(found, int) and found > newest:
        raise InputError(
            f"{what} is in format {found}, and this bibgraph reads up to format {newest}; upgrade bibgraph"
        )


def shortened(value: str, length: int = 200) -> str:
    """A value as it can stand in a one-line message, with nothing that a terminal would obey."""
    text = "".join(c if c.isprintable() else " " for c in value[:length])
    return text + "…" if len(value) > length else text


def percent_of(part: float, whole: int) -> int:
    """Rounded as the stored queries round: to the nearest whole number, with a half going up."""
    return int(200 * part + whole) // (2 * whole)


def counted(number: int, noun: str) -> str:
    """As "1 work" or "1,200 works"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
