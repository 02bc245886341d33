"""`suspense cache`."""

import typer

group = typer.Typer(help="Show or clear the cache of the model's work, which holds no prose.")


@group.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    from suspense.reading.cache import Cache

    if context.invoked_subcommand is None:
        cache = Cache()
        print(f"{cache.file}: {cache.size / 1e6:,.1f} MB, of at most {cache.limit / 1e6:,g} MB.")


@group.command()
def clear() -> None:
    """Delete everything in the cache."""
    from suspense.reading.cache import Cache

    size = Cache().size
    Cache().clear()
    print(f"Cleared {size / 1e6:,.1f} MB.")
