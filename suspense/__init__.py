"""Measure what a story does to its reader.

Each name is imported on first use, so that the command starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from suspense.analysis import Analysis as Analysis
    from suspense.errors import InputError as InputError
    from suspense.from_states import analyze_states as analyze_states
    from suspense.manuscript.findings import Findings as Findings
    from suspense.manuscript.findings import assess as assess
    from suspense.manuscript.reference import build_norms as build_norms
    from suspense.measures.path import PathShape as PathShape
    from suspense.measures.path import path_shape as path_shape
    from suspense.norms import Norms as Norms
    from suspense.reading import Reader as Reader
    from suspense.reading import Reading as Reading
    from suspense.reading import StateSpace as StateSpace
    from suspense.reading.fitted import FittedReader as FittedReader
    from suspense.scoring import analyze as analyze
    from suspense.scoring import analyze_many as analyze_many
    from suspense.settings import Settings as Settings
    from suspense.story import Story as Story
    from suspense.studies.batch import Run as Run
    from suspense.studies.batch import batch as batch

_HOMES = {
    "Analysis": "analysis",
    "Findings": "manuscript.findings",
    "FittedReader": "reading.fitted",
    "InputError": "errors",
    "Norms": "norms",
    "PathShape": "measures.path",
    "Reader": "reading",
    "Reading": "reading",
    "Run": "studies.batch",
    "Settings": "settings",
    "StateSpace": "reading",
    "Story": "story",
    "analyze": "scoring",
    "analyze_many": "scoring",
    "assess": "manuscript.findings",
    "build_norms": "manuscript.reference",
    "analyze_states": "from_states",
    "batch": "studies.batch",
    "path_shape": "measures.path",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'suspense' has no attribute {name!r}")
    return getattr(import_module(f"suspense.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
