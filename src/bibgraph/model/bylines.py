"""A work's title and people as every list, page and citation shows them."""

from bibgraph.model.work import ROLES, Contributor, Work


def full_title(work: Work) -> str:
    title, subtitle = work.title or "", work.subtitle or ""
    if not title or not subtitle or title.casefold().endswith(subtitle.casefold()):
        return title or subtitle
    return f"{title} {subtitle}" if title.endswith((":", "?", "!", ".")) else f"{title}: {subtitle}"


def by_role(work: Work) -> list[Contributor]:
    """Authors first, and each role in its own order."""
    return sorted(work.contributors, key=lambda contributor: ROLES.index(contributor.role))


def shown_name(contributor: Contributor) -> str:
    parts = " ".join(filter(None, (contributor.given, contributor.family)))
    return contributor.name or parts or contributor.orcid or "Name withheld"


def short_byline(work: Work) -> str:
    """The authors, or failing them the editors, cut short after three."""
    people = by_role(work)
    names = [shown_name(contributor) for contributor in people if contributor.role == people[0].role]
    shown = names if len(names) <= 4 else names[:3]
    between = "; " if any("," in name for name in shown) else ", "
    return between.join(shown) + ("" if len(names) <= 4 else " et al.")
