"""Idiomary shows how an API is really used in your organisation's code."""

import os
from typing import TYPE_CHECKING

from idiomary.errors import IdiomaryError

if TYPE_CHECKING:
    from idiomary.engine.embedded import Engine

__all__ = ["IdiomaryError", "open"]
__version__ = "0.1.0"


def open(directory: str | os.PathLike[str], *, device: str = "cpu") -> "Engine":
    """The index in a folder. The folder is made when something is first indexed."""
    from idiomary.engine.embedded import Engine  # importing the package itself stays free

    return Engine(directory, device=device)
