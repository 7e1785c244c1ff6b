"""A browser's tab that is watched for faults."""

from contextlib import contextmanager


@contextmanager
def tab(browser, **options):
    """A page that must raise no error and ask no other host."""
    faults = []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        yield page
    assert not faults
