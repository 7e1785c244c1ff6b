import pytest

pytestmark = pytest.mark.process


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("works.ttl", "works.ttl"),
        ("query/by-year/answer.csv", "by-year.csv"),
        ("api/by-year?format=tsv", "by-year.tsv"),
        ("api/describe-work?doi=10.5555/main&format=json", "describe-work.jsonld"),
        ("sparql?query=ASK{}&format=xml", "result.xml"),
    ],
)
def test_a_download_has_a_file_name(server, path, name):
    assert server.get(path).headers["content-disposition"] == f'attachment; filename="{name}"'


@pytest.mark.parametrize("path", ["", "works.ttl", "api/works"])
def test_a_reply_is_compressed_for_a_client_that_asks(server, path):
    plain, packed = (server.client.get(path, headers={"Accept-Encoding": name}) for name in ("identity", "gzip"))
    assert packed.content == plain.content and packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2
    assert packed.headers["etag"] != plain.headers["etag"] and "Accept-Encoding" in packed.headers["vary"]


def test_a_download_can_be_resumed_while_the_file_is_the_same(server, published):
    content, etag = (published.folder / "works.ttl").read_bytes(), server.client.head("works.ttl").headers["etag"]

    def get(wanted, tag=etag):
        return server.client.get("works.ttl", headers={"Range": wanted, "If-Range": tag})

    rest = get("bytes=1000-")
    assert (rest.status_code, rest.content) == (206, content[1000:]) and "content-encoding" not in rest.headers
    assert rest.headers["content-range"] == f"bytes 1000-{len(content) - 1}/{len(content)}"
    assert get("bytes=-10").content == content[-10:]
    assert get(f"bytes={len(content)}-").status_code == 416
    stale = get("bytes=1000-", '"older"')
    assert (stale.status_code, stale.content) == (200, content)
