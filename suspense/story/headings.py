"""Lines that name a chapter or a part."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    word: str


def parse_heading(line: str) -> Heading | None:
    found = re.match(
        r"\s*(?:CHAPTER|Chapter) \w+\.?(?:$|[:. ]+[A-Z])|\d+\. [A-Z]|[IVXL]+\.?$", line
    )
    return Heading("chapter") if found and len(line) < 80 else None
