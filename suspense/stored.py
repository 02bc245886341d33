"""Reading the JSON files that users keep, each of which states its format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from suspense.errors import InputError


@contextmanager
def stored(path: Path, what: str, newest: int = 1) -> Iterator[dict[str, Any]]:
    """Yield the file's content. Whatever the block finds missing or misshapen is bad input."""
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > newest:
            raise InputError(
                f"{path} is {what} in format {content['format']}, from a later version of "
                "suspense. Upgrade to open it."
            )
        yield content
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or error}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is not {what}, or is damaged ({error!r}).") from error
