"""Rewriting a query's scans as look-ups, for when it is about few works."""

from bibgraph.rdf.sparql_tokens import tokens

_SCAN = ["{", "SELECT", "*", "WHERE", "{"]


def with_lookups(text: str) -> str:
    """Oxigraph answers `{ SELECT * WHERE { … } }` with one scan. Without the SELECT, it looks each work up."""
    found = list(tokens(text))
    places = [place for place, token in enumerate(found) if token.kind != "space"]
    words = [found[place].text.upper() for place in places]
    dropped: set[int] = set()
    opened: list[int] = []
    for number, word in enumerate(words):
        if word == "{":
            opened.append(number)
        elif word == "}" and opened:
            start = opened.pop() - 4
            if start >= 0 and words[start : start + 5] == _SCAN and words[number + 1 : number + 2] == ["}"]:
                dropped.update(places[start + 1 : start + 4])
    return "".join(token.text for place, token in enumerate(found) if place not in dropped)
