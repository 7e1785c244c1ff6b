"""What a project's folders hold, and which of its processes are left."""

import psutil

from bibgraph.publication.folder import Publication
from bibgraph.system.switch import settle
from tests.support import snapshot

FOLDERS = ("records", "output", "site")


def as_seen(project):
    """Each folder as the next command finds it: a switch that had begun is finished, and hidden files do not count."""
    settle(project / "records")
    Publication(project / "output").close()
    settle(project / "site")
    return {
        name: {path: content for path, content in snapshot(project / name).items() if path[0] != "."}
        for name in FOLDERS
    }


def litter(project):
    return [
        path.name
        for name in FOLDERS
        for path in (project / name).glob(".*")
        if path.name not in (".bibgraph-site", ".nojekyll")
    ]


def running_in(project):
    """Workers start in their command's working folder."""
    return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(project)]
