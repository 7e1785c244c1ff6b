"""The funders and awards of a flat record."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from bibgraph.errors import shortened
from bibgraph.model.text import clean_name
from bibgraph.model.work import Award, Funding, Organization
from bibgraph.sources import parts
from bibgraph.sources.flat.lists import items
from bibgraph.sources.flat.record import FlatRecord, Value

# Web of Science, IEEE, Scopus since 2023, and Scopus before.
_AWARDS = re.compile(r"\[([^\[\]]++)\]$|\(grant numbers?: ?([^()]++)\)$|, \(([^()]++)\)$|: ([^:]++)$")
_STATEMENT = re.compile(
    r"\b(?:(?:is|are|was|were|been) (?:\w+ ){0,3}(?:supported|(?:co-?)?(?:funded|financed)|sponsored|provided)"
    r"|(?:we|authors?) (?:\w+ ){0,4}(?:thanks?|acknowledges?|declares?|received?|grateful)"
    r"|(?:this|the present) (?:work|study|research|paper|article|project) (?:is|was|has|did|received)"
    r"|wurde (?:\S+ ){0,12}gefördert|a été (?:financé|soutenu)e?|(?:fue|foi|ha sido) financiad[oa])\b"
    r"|^(?:supported|funded|financed) (?:in part )?by\b|\bfunding (?:provided|enabled)\b|^no (?:\w+ )?funding\b",
    re.I,
)
# As people type it: NIH (R01 NS089482). A programme's years, as in (FP7/2007-2013) or (H2020), are no award.
_TYPED_AWARDS = re.compile(
    r"([^()]+(?:\([^()]+\) )?)\((?i:(?:grants?|awards?) (?:nos?\b\.? ?|numbers? |# ?)?)?([^()]+)\)"
)
_YEARS = re.compile(r"(?:FP[0-9][/ ]|H)?(?:19|20)[0-9]{2}(?:[-–](?:19|20)[0-9]{2})?")
_AFTER_AWARDS = re.compile(r"(?<=\))(?:,? and|,) ")
# Without brackets: NIH R01 NS089482, or Horizon 2020 grant no. 123456.
_MARK = r"(?:grants?|awards?)(?: agreement)?(?: nos?\.?| numbers?)? #?|nos?\. ?|#"
_NUMBERS = r"([^\s()0-9]*+[0-9][^()]*+)"
_MARKED_AWARDS = re.compile(rf"(.+?)(?:,| [-–])? (?:{_MARK}){_NUMBERS}", re.I)
_BARE_AWARDS = re.compile(rf"([^0-9]+?)(?:,| [-–])? {_NUMBERS}")
_LONGEST_TYPED = 500
_COUNTRIES = ("UK", "US", "USA")  # as in Cancer Research UK
_MARK_ALONE = re.compile(r"(?:grant|award|project|contract)s?(?: agreement)?(?: nos?\.?| numbers?)?", re.I)
_AFTER_NUMBER = re.compile(r"([0-9][^\s,]{0,40}+)(?:,? and|,) (?=[^\s0-9]++ )")
_NO_FUNDING = re.compile(
    r"(?:none(?: declared| reported)?|no|nil|unfunded|not (?:funded|applicable|available)|unknown|n\.a"
    r"|(?:funding|funder)(?: information| details| data)?(?: is| was)? (?:not \w+|unknown|unavailable)"
    r"|no (?:funders?|funding(?: information)?(?: available)?)"
    r"|not (?:specified|provided|stated)|n/a|[(:]{1,2}un[ak][a-z]\)?"
    r"|keine?|aucune?|néant|ningun[oa]|nenhuma?|nessun[oa]|geen|brak|нет|无|なし)\.?",
    re.I,
)
_NUMBER_SEPARATOR = re.compile("[,;，；、]")


def funding_of(flat: FlatRecord) -> tuple[Funding, ...]:
    found = [funding for value in flat.all("funding") for funding in _listed(flat, value)]
    for text in flat.texts("awards"):
        found = _with_awards(found, text)
    found += map(_medline_grant, flat.texts("medline-grants"))
    return tuple(dict.fromkeys(found))


def is_no_funder(name: str) -> bool:
    """Whether the text only says that there is no funder, or that none is known."""
    return bool(_NO_FUNDING.fullmatch(name))


def _listed(flat: FlatRecord, value: Value) -> Iterator[Funding]:
    for place, item in enumerate(filter(None, map(clean_name, items(value.text)))):
        if _NO_FUNDING.fullmatch(item):
            continue
        if not _STATEMENT.search(item):
            yield from _as_typed(item) or _without_brackets(flat, value.label, item) or _funding(item)
            continue
        advice = "is a sentence, not a funder's name; published without it; list the funders with semicolons"
        flat.reading.warn("funding-statement", value.label, item, f"{shortened(item)} {advice}")
        if not place:
            return  # the value is prose, and its semicolons separate no funders


def _as_typed(item: str) -> list[Funding]:
    """`NIH (R01 NS089482), NSF (1234567)`. Empty for a text of any other form."""
    found = []
    for piece in _AFTER_AWARDS.split(item):
        match = _TYPED_AWARDS.fullmatch(piece)
        if not match or not match[1].endswith(" ") or _AWARDS.search(piece):
            return []
        numbers = match[2].replace(" and ", ", ")
        if not _are_award_numbers(numbers):
            return []
        found.append(Funding(Organization(match[1].strip()), _awards(numbers)))
    return found


def _are_award_numbers(text: str) -> bool:
    return bool(re.search("[0-9]{4}", text)) and not re.search("[a-z]{4}", text) and not _YEARS.fullmatch(text)


def _without_brackets(flat: FlatRecord, label: str, item: str) -> list[Funding]:
    """`NIH R01 NS089482, NSF DMS 1234567`. Empty for a text of any other form, and for a doubtful one."""
    if len(item) > _LONGEST_TYPED or not re.search("[0-9]{4}", item) or _AWARDS.search(item):
        return []
    acronyms = flat.reading.tables.table("values", "funders", dict[str, frozenset[str]])["acronyms"]
    found = []
    for piece in _AFTER_NUMBER.sub("\\1\n", item).split("\n"):
        marked = _MARKED_AWARDS.fullmatch(piece)
        match = marked or _BARE_AWARDS.fullmatch(piece)
        if not match or not _are_award_numbers(numbers := match[2].replace(" and ", ", ")):
            return []
        split = (match[1], numbers) if marked else _name_and_numbers(match[1], numbers, acronyms)
        if not split or _is_doubtful(*split, acronyms):
            advice = "may hold both a funder and an award; published unsplit; write it as Funder (award)"
            flat.reading.warn("ambiguous-funding", label, item, f"{shortened(item)} {advice}")
            return []
        name, numbers = split
        found.append(Funding(None if _MARK_ALONE.fullmatch(name) else Organization(name), _awards(numbers)))
    return found


def _name_and_numbers(words: str, numbers: str, acronyms: frozenset[str]) -> tuple[str, str] | None:
    """`words` have no digit. Those in capitals at their end may belong to the award. None where that is unclear."""
    written = words.split()
    end = len(written)
    while end and re.fullmatch("[A-Z/-]+", written[end - 1]) and not _ends_name(written[end - 1], acronyms):
        end -= 1
    if end and _ends_name(written[end - 1], acronyms) and (end > 1 or written[0] not in _COUNTRIES):
        return " ".join(written[:end]), " ".join([*written[end:], numbers])
    # Four digits can be part of a name, as in Collaborative Research Centre 1234 and Horizon 2020.
    is_in_name = len(numbers) == 4 or _YEARS.fullmatch(numbers.split()[0].rstrip(","))
    return (words, numbers) if not re.fullmatch("[A-Z/-]+", written[-1]) and not is_in_name else None


def _is_doubtful(name: str, numbers: str, acronyms: frozenset[str]) -> bool:
    """Whether a scheme follows the funder, as in `ERC Starting Grant 123456`, or words follow a number."""
    words = name.split()
    has_scheme = words[0] in acronyms and not _ends_name(words[-1], acronyms)
    return has_scheme or not all(re.search(r"[0-9]\S*$", part.strip()) for part in numbers.strip(",").split(","))


def _ends_name(word: str, acronyms: frozenset[str]) -> bool:
    return word in _COUNTRIES or acronyms.issuperset(re.split("[/-]", word.strip("()")))


def _funding(item: str) -> Iterator[Funding]:
    match = _AWARDS.search(item)
    name, numbers = item, ""
    if match and re.search("[0-9]", listed := match[match.lastindex or 0]):
        name, numbers = item[: match.start()].strip(), listed
    elif re.search("[0-9]{3}", item) and not re.search(r"[^\W\dA-Z]{3}", item):
        name, numbers = "", item
    if (awards := _awards(numbers)) or name:
        yield Funding(Organization(name) if name else None, awards)


def _awards(numbers: str) -> tuple[Award, ...]:
    listed = parts.texts(_NUMBER_SEPARATOR.split(numbers))
    return tuple(Award(number.removesuffix(".0")) for number in listed if not _NO_FUNDING.fullmatch(number))


def _with_awards(funders: list[Funding], text: str) -> list[Funding]:
    """Grant numbers from a field of their own belong to the only funder, or to as many funders in their order."""
    groups = re.split(r"[;；|\n]", text)
    if len(funders) == 1:
        groups = [";".join(groups)]
    if len(groups) != len(funders):
        awards = _awards(";".join(groups))
        return [*funders, Funding(None, awards)] if awards else funders
    return [
        replace(funding, awards=tuple(dict.fromkeys(funding.awards + _awards(numbers))))
        for funding, numbers in zip(funders, groups, strict=True)
    ]


def _medline_grant(text: str) -> Funding:
    """`R01 CA000001/CA/NCI NIH HHS/United States`: number, acronym, agency and country. Some may be missing."""
    pieces = [piece.strip() for piece in text.split("/")]
    if len(pieces) == 1:
        return Funding(Organization(clean_name(text)))
    *number, agency, _country = pieces
    if number and re.fullmatch("[A-Z]{2,10}_?|[A-Z]{2,10}_[A-Z]+|", number[-1]):
        number.pop()
    name = clean_name(agency)
    return Funding(Organization(name) if name else None, _awards("/".join(number)))
