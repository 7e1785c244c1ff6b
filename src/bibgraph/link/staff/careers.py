"""Whether a member of staff was here when they wrote a work whose record gives them no affiliation."""

from collections import defaultdict

from bibgraph.link.staff.bylines import AffiliationReader, Byline
from bibgraph.link.staff.roster import Member


class Careers:
    """Many staff lists have no dates. The members' other bylines then show which years belong to an earlier post."""

    def __init__(self, affiliations: AffiliationReader) -> None:
        self._affiliations = affiliations
        self._was_home: defaultdict[Member, dict[str, bool]] = defaultdict(dict)
        """For each year in which a member's bylines name an institution, whether any of them is at home."""

    def add(self, member: Member, byline: Byline) -> None:
        if not byline.issued or not member.is_appointed(byline.issued):
            return
        years, year = self._was_home[member], byline.issued[:4]
        if self._affiliations.is_home(byline.affiliations):
            years[year] = True
        elif year not in years and self._affiliations.has_others(byline.affiliations):
            years[year] = False

    def was_here(self, member: Member, date: str | None) -> bool:
        """With no start date: yes, unless their next bylines are from elsewhere, and so are the last ones before."""
        posts = [post for post in member.appointments if post.includes(date)]
        if not posts or not date or any(post.start for post in posts):
            return bool(posts)
        years = self._was_home[member]
        before = max((year for year in years if year <= date[:4]), default=None)
        after = min((year for year in years if year >= date[:4]), default=None)
        return after is None or years[after] or (before is not None and years[before])
