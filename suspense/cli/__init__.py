"""The `suspense` command. Commands import the library inside their bodies, so `--help` is quick."""

import importlib
import io
import pkgutil
import sys

import typer

from suspense.cli import commands
from suspense.errors import InputError
from suspense.report.console import printable


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Measure what a story does to its reader.",
        callback=lambda: None,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "group"):
            app.add_typer(module.group, name=found.name)
        else:
            app.command(found.name)(module.command)
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Redirected output on Windows defaults to a code page that cannot hold prose.
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build_app()(prog_name="suspense")
    except InputError as error:
        print(f"suspense: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
