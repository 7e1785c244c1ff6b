"""The publication's own files."""

from starlette.responses import FileResponse, Response, StreamingResponse

from bibgraph.publication.layout import media_type_of
from bibgraph.web.server.exchange import Exchange, attachment, bare, with_common


def download(exchange: Exchange) -> Response:
    version, name, request = exchange.version, exchange.path, exchange.request
    checksum, media_type = version.edition.report["files"][name], media_type_of(name)
    wants_part = "range" in request.headers and request.headers.get("if-range") in (None, f'"{checksum}"')
    # After a rebuild the old version is open but has no path. It is then sent whole, as HTTP allows.
    path = version.publication.path_of(name) if wants_part else None
    is_as_stored = bool(path) or request.method == "HEAD" or name.endswith(".gz")
    headers = {"ETag": f'"{checksum}"' if is_as_stored else exchange.etag(checksum)}
    if exchange.has_already(headers["ETag"]):
        return bare(304, headers)
    headers = with_common({**headers, **attachment(name), "Accept-Ranges": "bytes"})
    if path:
        return FileResponse(path, headers=headers, media_type=media_type)
    headers["Content-Length"] = str(version.edition.downloads[name])
    chunks = () if request.method == "HEAD" else version.chunks(name)
    return StreamingResponse(chunks, headers=headers, media_type=media_type)
