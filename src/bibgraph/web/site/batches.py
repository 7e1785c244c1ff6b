"""What a worker writes of a site: pages, and the entries for downloads. It keeps what the last run made, if it can."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.memos import LastMemos, Memo
from bibgraph.system.manifest import Draft, State
from bibgraph.web.pages.contents import Contents
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.entries import entry_file, work_entries
from bibgraph.web.pages.page import Page, numbered
from bibgraph.web.pages.render import as_html, as_json_ld


class PageFiles(NamedTuple):
    """Of a path: its page, and the later pages of its list."""

    pages: int
    files: dict[str, State]


_decode_files = msgspec.msgpack.Decoder(PageFiles).decode


@dataclass(frozen=True)
class Batches:
    catalogue: Path
    edition: Edition
    draft: Draft
    last_memos: Path

    def write_pages(self, paths: Sequence[str]) -> tuple[int, list[Memo]]:
        """Gives the number of pages, and the memos for the next run."""
        count, found = 0, []
        with closing(Catalogue(self.catalogue)) as catalogue, closing(LastMemos(self.last_memos, catalogue)) as memos:
            contents = Contents(catalogue, self.edition, {})
            for path in paths:
                memo = memos.recall(path)
                if not (memo and self.draft.keep(_decode_files(memo.result).files)):
                    memo = memos.note(path, partial(self._written, contents, path))
                count += _decode_files(memo.result).pages
                found.append(memo)
        return count, found

    def _written(self, contents: Contents, path: str) -> bytes:
        return msgspec.msgpack.encode(write_path(contents, self.draft, path))

    def write_entries(self, paths: Sequence[str]) -> list[Memo]:
        found = []
        with closing(Catalogue(self.catalogue)) as catalogue, closing(LastMemos(self.last_memos, catalogue)) as memos:

            def entries(page: str, catalogue: Catalogue) -> bytes:
                key = f"entries of {page}"
                found.append(memos.recall(key) or memos.note(key, partial(work_entries, page, catalogue)))
                return found[-1].result

            for path in paths:
                self.draft.write(path, entry_file(path, catalogue, entries) or b"")
        return found


def write_path(contents: Contents, draft: Draft, path: str) -> PageFiles:
    number, last, files = 0, 1, dict[str, State]()
    while number < last and (page := contents.page(path, number + 1)):
        files |= write_page(page, contents.edition, draft)
        number, last = page.number, page.last
    return PageFiles(number, files)


def write_page(page: Page, edition: Edition, draft: Draft) -> dict[str, State]:
    files = {}
    if page.description:
        files = {"index.ttl": page.description.turtle, "index.jsonld": as_json_ld(page.description)}
    files[numbered(page.number) or "index.html"] = as_html(page, edition, files.get("index.jsonld"))
    return {page.path + name: draft.write(page.path + name, content) for name, content in files.items()}
