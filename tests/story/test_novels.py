import json

import pytest

from scripts.evaluate_chapters import ANSWERS, baseline, detected, faults
from suspense.story import decode

# One for each way of heading chapters. scripts/evaluate_chapters.py checks all of them.
NOVELS = ["43_", "55_", "84_", "98_", "155_", "175_", "209_", "24_", "271_", "345_", "502_", "77_"]


def novel(shared, prefix):
    (path,) = (shared / "data" / "novels").glob(f"{prefix}*")
    answer = json.loads(ANSWERS.read_text(encoding="utf-8"))[path.name]
    return decode(path.read_bytes()), answer["starts"], answer["end"]


@pytest.mark.parametrize("prefix", NOVELS)
def test_chapters_start_and_end_where_the_book_has_them(shared, prefix):
    text, starts, end = novel(shared, prefix)
    assert faults(text, detected(text), starts, end) == ("", "")


def test_the_check_notices_wrong_chapters(shared):
    text, starts, end = novel(shared, "55_")
    assert all(faults(text, baseline(text), starts, end))
