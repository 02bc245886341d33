"""Where the shipped data files are: the default reader, its norms and the ontology."""

from pathlib import Path

# A wheel holds `models/` inside the package; a checkout holds it beside the package.
_PACKAGE = Path(__file__).parent
MODELS = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
