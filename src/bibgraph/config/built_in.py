"""Where the built-in mapping, shapes and queries are."""

from pathlib import Path


def data_folder(name: str) -> Path:
    """A data folder: inside the package when installed from a wheel, else at the top of the checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parents[1] / name
