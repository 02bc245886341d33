"""Saving Matplotlib figures: whole, in one style, with users' text kept literal."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suspense.errors import InputError
from suspense.output import StrPath, whole_file
from suspense.report.palette import INK, MUTED, RULE, SERIES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Without a date, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}
_STYLE = {
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 9,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.prop_cycle": f"cycler(color={[colour[1:] for colour in SERIES]})",
    "grid.color": RULE,
    "legend.frameon": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "suspense",
    "savefig.dpi": 200,
}


def check_figure_path(path: StrPath | None) -> None:
    """Refuse, before any slow work, a name that gives no format."""
    if path is not None and Path(path).suffix.lower() not in _METADATA:
        raise InputError(f"Cannot save a figure as {path}. End the name in .png, .svg or .pdf.")


@contextmanager
def saved_figure(path: StrPath, size: tuple[float, float] = (10, 4)) -> Iterator[Figure]:
    """Yield an empty figure, `size` in inches, that is saved if the block succeeds."""
    from matplotlib import style
    from matplotlib.figure import Figure

    check_figure_path(path)
    suffix = Path(path).suffix.lower()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        with whole_file(path) as partial:
            figure.savefig(partial, format=suffix[1:], metadata=_METADATA[suffix])
