"""`suspense app`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from suspense.cli.options import NormsFile, takes_settings

if TYPE_CHECKING:
    from suspense.settings import Settings


@takes_settings
def command(
    settings: "Settings",
    port: Annotated[int, typer.Option(help="The port on 127.0.0.1; 0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    norms: NormsFile = None,
) -> None:
    """Open a page on this computer where you drop a manuscript and get its report."""
    import webbrowser
    from threading import Thread

    from suspense import App

    with App(settings, port=port, norms=norms) as app, suppress(KeyboardInterrupt):
        print(f"suspense is at {app.url}\nLeave this window open. Ctrl+C stops it.", flush=True)
        if browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=[app.url], daemon=True).start()
        app.serve_forever()
