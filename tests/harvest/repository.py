"""A repository that speaks OAI-PMH, for the loopback server of services.py."""

import re
from xml.sax.saxutils import escape

DC = 'xmlns:oai_dc="http://www.openarchives.org/OAI/2.0/oai_dc/" xmlns:dc="http://purl.org/dc/elements/1.1/"'


def header(number, day, status=""):
    return f"<header{status}><identifier>oai:test:{number}</identifier><datestamp>{day}</datestamp></header>"


def thesis(number, day="2026-01-01", title=None):
    fields = (
        f"<dc:title>{title or f'Thesis {number}'}</dc:title><dc:type>Thesis</dc:type><dc:date>2020</dc:date>"
        f"<dc:identifier>https://hdl.handle.net/1234/{number}</dc:identifier>"
    )
    return f"<record>{header(number, day)}<metadata><oai_dc:dc {DC}>{fields}</oai_dc:dc></metadata></record>"


def deletion(number, day):
    status = ' status="deleted"'
    return f"<record>\n {header(number, day, status)}\n</record>"


def field(record, name):
    return re.search(f"<{name}>(.*?)</{name}>", record, re.DOTALL)[1].strip()


class Repository:
    def __init__(self):
        self.records = []
        self.today = "2026-01-05"
        self.deletions = "persistent"
        self.granularity = self.stated_granularity = "YYYY-MM-DD"
        self.page_size = 2
        self.epoch = 0
        """Raise it, and the tokens expire."""

    def reply(self, body):
        text = (
            '<?xml version="1.0" encoding="UTF-8"?>\n<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
            f"<responseDate>{self.today}T03:00:00Z</responseDate><request>address</request>{body}</OAI-PMH>"
        )
        return 200, {}, text.encode()

    def error(self, code):
        return self.reply(f'<error code="{code}">Sorry</error>')

    def answer(self, query):
        verb = query["verb"]
        if query.get("metadataPrefix", "oai_dc") != "oai_dc":
            return self.error("cannotDisseminateFormat")
        if verb in ("ListRecords", "ListIdentifiers"):
            return self._list(verb, query)
        if verb == "Identify":
            body = (
                f"<deletedRecord>{self.deletions}</deletedRecord><granularity>{self.stated_granularity}</granularity>"
            )
        elif verb == "ListMetadataFormats":
            body = "<metadataFormat><metadataPrefix>oai_dc</metadataPrefix></metadataFormat>"
        else:
            body = "".join(record for record in self.records if field(record, "identifier") == query["identifier"])
        return self.reply(f"<{verb}>{body}</{verb}>") if body else self.error("idDoesNotExist")

    def _list(self, verb, query):
        since, start = query.get("from", ""), 0
        if "resumptionToken" in query:
            epoch, since, start = query["resumptionToken"].split("&+%2F")
            if len(query) > 2:
                return self.error("badArgument")
            if int(epoch) != self.epoch:
                return self.error("badResumptionToken")
        if since and len(since) != len(self.granularity):
            return self.error("badArgument")
        found = [record for record in self.records if field(record, "datestamp")[:10] >= since[:10]]
        if not found or query.get("set", "theses") != "theses":
            return self.error("noRecordsMatch")
        end = int(start) + self.page_size
        page = found[int(start) : end]
        if verb == "ListIdentifiers":
            page = [re.search("<header.*?</header>", record, re.DOTALL)[0] for record in page]
        token = escape(f"{self.epoch}&+%2F{since}&+%2F{end}") if end < len(found) else ""
        size = f'completeListSize="{len(found)}"'
        return self.reply(f"<{verb}>{''.join(page)}<resumptionToken {size}>{token}</resumptionToken></{verb}>")
