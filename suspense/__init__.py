"""Measure what a story does to its reader.

Each name is imported on first use, so that the command starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from suspense.analysis import Analysis as Analysis
    from suspense.effects.building import build_catalogue as build_catalogue
    from suspense.effects.catalogue import Catalogue as Catalogue
    from suspense.effects.elements import find_elements as find_elements
    from suspense.effects.evaluation import evaluate_recommendations as evaluate_recommendations
    from suspense.effects.importing import import_catalogue as import_catalogue
    from suspense.effects.recommendation import recommend as recommend
    from suspense.errors import InputError as InputError
    from suspense.from_states import analyze_states as analyze_states
    from suspense.manuscript.findings import Findings as Findings
    from suspense.manuscript.findings import assess as assess
    from suspense.manuscript.redraft import diff as diff
    from suspense.manuscript.reference import build_norms as build_norms
    from suspense.manuscript.serial import find_cuts as find_cuts
    from suspense.measures.path import PathShape as PathShape
    from suspense.measures.path import path_shape as path_shape
    from suspense.norms import Norms as Norms
    from suspense.reading import Reader as Reader
    from suspense.reading import Reading as Reading
    from suspense.reading import StateSpace as StateSpace
    from suspense.reading.fitted import FittedReader as FittedReader
    from suspense.reading.fitting import fit as fit
    from suspense.reading.prompted.reader import PromptedReader as PromptedReader
    from suspense.reading.spaces import load_space as load_space
    from suspense.report.app import App as App
    from suspense.report.html.story import html_report as html_report
    from suspense.report.html.story import save_html as save_html
    from suspense.report.plot import save_plot as save_plot
    from suspense.scoring import analyze as analyze
    from suspense.scoring import analyze_many as analyze_many
    from suspense.settings import Settings as Settings
    from suspense.story import Story as Story
    from suspense.studies.batch import Run as Run
    from suspense.studies.batch import batch as batch
    from suspense.studies.compare import Comparison as Comparison
    from suspense.studies.compare import compare as compare
    from suspense.studies.regress import Regression as Regression
    from suspense.studies.regress import regress as regress
    from suspense.studies.score import score as score
    from suspense.studies.state_batch import batch_states as batch_states

_HOMES = {
    "Analysis": "analysis",
    "App": "report.app",
    "Comparison": "studies.compare",
    "Findings": "manuscript.findings",
    "FittedReader": "reading.fitted",
    "InputError": "errors",
    "Norms": "norms",
    "PathShape": "measures.path",
    "PromptedReader": "reading.prompted.reader",
    "Reader": "reading",
    "Reading": "reading",
    "Regression": "studies.regress",
    "Run": "studies.batch",
    "Settings": "settings",
    "StateSpace": "reading",
    "Story": "story",
    "analyze": "scoring",
    "analyze_many": "scoring",
    "assess": "manuscript.findings",
    "build_norms": "manuscript.reference",
    "compare": "studies.compare",
    "regress": "studies.regress",
    "diff": "manuscript.redraft",
    "find_cuts": "manuscript.serial",
    "analyze_states": "from_states",
    "batch_states": "studies.state_batch",
    "batch": "studies.batch",
    "html_report": "report.html.story",
    "load_space": "reading.spaces",
    "fit": "reading.fitting",
    "path_shape": "measures.path",
    "score": "studies.score",
    "save_html": "report.html.story",
    "save_plot": "report.plot",
    "Catalogue": "effects.catalogue",
    "build_catalogue": "effects.building",
    "find_elements": "effects.elements",
    "evaluate_recommendations": "effects.evaluation",
    "import_catalogue": "effects.importing",
    "recommend": "effects.recommendation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'suspense' has no attribute {name!r}")
    return getattr(import_module(f"suspense.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
