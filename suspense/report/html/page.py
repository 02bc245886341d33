"""Self-contained pages: a template with its styles, scripts and data inlined, and no requests."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from suspense.report.palette import SERIES

_ROOT = Path(__file__).parent.parent


def render_page(
    template: str,
    *,
    title: str,
    data: Any = None,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    charts: bool = True,
    hosts: Sequence[str] = (),
    **context: Any,
) -> str:
    """Render a template that extends `html/shell/base.html`.

    Files are named from this package's parent folder. `data`, which may hold no NaN, reaches the
    scripts as `shell.data`. A page that `hosts` the scripts of another may fetch that page from
    its own server and show it; any other can make no request.
    """
    css = "\n".join(_asset(name) for name in ("html/shell/shell.css", *styles))
    code = [_asset(name) for name in ("html/shell/shell.js", *scripts)]
    if charts:
        code.insert(0, _plotly())
    # A page shown from memory is bound by its host's policy as well as its own.
    hosted = [_plotly(), *map(_asset, hosts)] if hosts else []
    # Plotly writes styles of its own. No style can fetch anything under this policy.
    policy = (
        f"default-src 'none'; script-src {_hashes(code + hosted)}; style-src 'unsafe-inline'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    return (
        _templates()
        .get_template(template)
        .render(
            title=title,
            policy=policy + ("; connect-src 'self'; frame-src blob:" if hosts else ""),
            css=Markup(css),
            code=[Markup(script) for script in code],
            payload={"data": data, "palette": SERIES},
            version=version("suspense"),
            **context,
        )
    )


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_ROOT),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"allow_nan": False, "separators": (",", ":")}
    return environment


def _asset(name: str) -> str:
    return (_ROOT / name).read_text(encoding="utf-8")


@cache
def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return get_plotlyjs()


def _hashes(sources: Iterable[str]) -> str:
    digests = (hashlib.sha256(source.encode()).digest() for source in sources)
    return " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
