"""`suspense effects`."""

import json
from typing import TYPE_CHECKING

from suspense.cli.options import (
    AsJson,
    ChapterPattern,
    OntologyFile,
    StoryFile,
    StoryKind,
    analysis_of,
    takes_settings,
)

if TYPE_CHECKING:
    from suspense.settings import Settings


@takes_settings
def command(
    file: StoryFile,
    settings: "Settings",
    as_json: AsJson = False,
    ontology: OntologyFile = None,
    kind: StoryKind = None,
    chapter_pattern: ChapterPattern = None,
) -> None:
    """List what a story does to its reader, as narrative elements, each with its passage."""
    from suspense.effects import find_elements, load_ontology
    from suspense.effects.reference import check_kind
    from suspense.report.effects import show_elements

    definitions, kind = load_ontology(ontology), check_kind(kind)
    analysis = analysis_of(file, settings, chapter_pattern)
    found = find_elements(analysis, ontology=definitions, kind=kind)
    if as_json:
        print(json.dumps(found.to_dict(), allow_nan=False))
    else:
        show_elements(found)
