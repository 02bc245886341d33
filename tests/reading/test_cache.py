import subprocess
import sys
from dataclasses import replace

import pytest

import suspense
from suspense import Story
from suspense.reading.cache import Cache


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUSPENSE_CACHE_DIR", str(tmp_path))
    return Cache()


@pytest.fixture(scope="module")
def book(sample):
    """Twenty short chapters."""
    scenes = [" ".join(scene.text.split()[:45]) + "." for scene in Story.from_file(sample).scenes]
    return [f"# Chapter {number}\n\n{text}\n\n" for number, text in enumerate(scenes[:20], 1)]


def test_an_edit_reads_one_chapter_again_and_equals_an_uncached_run(cache, book):
    suspense.analyze(Story.from_text("".join(book)))
    edited = Story.from_text("".join([*book[:7], book[7] + "Somebody screamed.\n\n", *book[8:]]))
    again = suspense.analyze(edited)
    assert 0 < again.runtime["tokens_read"] <= again.runtime["tokens"] / 10
    assert again.scenes.equals(suspense.analyze(edited, cache=False).scenes)
    stored = cache.file.read_bytes()
    assert not any(word.encode() in stored for word in "".join(book).split() if len(word) > 8)


def test_no_cache_writes_nothing(cache, book):
    suspense.analyze(Story.from_text(book[0]), cache=False)
    assert not cache.file.exists()


def test_an_unchanged_story_does_not_import_torch(cache, sample, cli):
    suspense.analyze(Story.from_file(sample))
    imports = cli("analyze", sample, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "numpy" in imports
    assert "torch" not in imports
    assert "Cleared" in cli("cache", "clear").stdout
    assert cache.size == 0


def test_the_least_recently_used_goes_first(cache):
    small = replace(cache, limit=400_000)
    for number in range(30):
        small.put({bytes([number]): bytes(40_000)})
        small.get([b"\0"])
    assert small.size <= 450_000
    assert set(small.get([b"\0", b"\1", b"\x1d"])) == {b"\0", b"\x1d"}


def test_a_damaged_cache_costs_only_time(cache):
    cache.file.write_bytes(b"not a database" * 500)
    assert cache.get([b"key"]) == {}
    cache.put({b"key": b"value"})
    assert cache.get([b"key"]) == {b"key": b"value"}


def test_two_writers_and_a_kill_leave_whole_values(cache):
    script = (
        "import sys; from suspense.reading.cache import Cache\n"
        "for n in range(250):\n"
        "    Cache().put({bytes([int(sys.argv[1]), n]): bytes([n]) * 20000}); print(n, flush=True)"
    )
    writers = [
        subprocess.Popen([sys.executable, "-c", script, who], stdout=subprocess.PIPE)
        for who in "01"
    ]
    for writer in writers:
        with writer:
            for _ in range(20):
                writer.stdout.readline()
            writer.kill()
    found = cache.get([bytes([who, n]) for who in (0, 1) for n in range(250)])
    assert len(found) >= 40
    assert all(value == key[1:] * 20000 for key, value in found.items())
