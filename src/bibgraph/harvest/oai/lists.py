"""Following a list's resumption tokens to its end."""

from collections.abc import Callable, Iterable, Iterator

import msgspec

from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.oai import verbs
from bibgraph.harvest.oai.replies import ListedRecord, Reply
from bibgraph.harvest.walk import Walk

# A repository that filters a page after cutting it can send many empty ones.
_MOST_IDLE_PAGES = 1000


def saved_items(walk: Walk) -> Iterator[ListedRecord]:
    return (msgspec.convert(record, ListedRecord) for record in walk.records())


def save_items(walk: Walk, items: Iterable[ListedRecord]) -> None:
    walk.save([msgspec.to_builtins(item) for item in items])


def follow(
    walk: Walk, client: Client, verb: str, first_page: Callable[[], Reply], progress: Callable[[int, int | None], None]
) -> int:
    """How many items the list lacks of its stated size. It begins again once if a token is refused."""
    try:
        return _follow(walk, client, verb, first_page, progress)
    except Refused:
        if not walk.checkpoint.saved_at:
            raise
    period = walk.checkpoint.period
    walk.restart()
    walk.checkpoint.period = period
    return _follow(walk, client, verb, first_page, progress)


def _follow(
    walk: Walk, client: Client, verb: str, first_page: Callable[[], Reply], progress: Callable[[int, int | None], None]
) -> int:
    checkpoint, seen = walk.checkpoint, {item.id for item in saved_items(walk)}
    idle_tokens: list[str] = []
    while checkpoint.cursor:
        page = verbs.next_page(client, verb, checkpoint.cursor) if checkpoint.saved_at else first_page()
        before = len(seen)
        seen.update(item.id for item in page.items)
        idle_tokens = [*idle_tokens, checkpoint.cursor] if len(seen) == before else []
        if page.token and idle_tokens and (page.token in idle_tokens or len(idle_tokens) > _MOST_IDLE_PAGES):
            walk.discard()
            raise ServiceError(f"{client.name} keeps sending resumption tokens that bring nothing new")
        checkpoint.cursor, checkpoint.first_total = page.token, checkpoint.first_total or page.total
        checkpoint.ended_empty = not page.items
        save_items(walk, page.items)
        progress(len(seen), checkpoint.first_total)
    return max((checkpoint.first_total or 0) - len(seen), 0)
