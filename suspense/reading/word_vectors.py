"""Static word vectors from a word2vec or GloVe file, of which only the words in use are parsed."""

from __future__ import annotations

import codecs
import gzip
import hashlib
import mmap
import re
import shutil
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from suspense.arrays import FloatArray
from suspense.errors import InputError
from suspense.reading.blocks import as_read
from suspense.story.files import UnreadableError, naming, opening_errors
from suspense.story.prose import opening

_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_NUMBER = rb"[ \t]+[-+.\d][-+.\deE]*"
_TEXT_ROW = re.compile(rb"\s*\S+((?:%s)+)[ \t\r]*(?:\n|\Z)" % _NUMBER)
# Some GloVe entries are phrases, such as "at name@domain.com": a word is followed by a number.
_TEXT_WORD = re.compile(rb"[ \t]*(\S+)[ \t]+(?=[-+.\d])")
_BINARY_WORD = re.compile(rb"\n?([^ ]{0,1000}) ")
_FLOAT = np.dtype("<f4")


class UnknownWordsError(InputError):
    """A fault of one story, and not of the file."""


class WordVectors:
    """A window's point is the mean vector of its lower-cased words, as in Toubia et al. (2021).

    The file is word2vec's text or binary form or GloVe's, gzipped or not.
    """

    def __init__(self, path: Path) -> None:
        self._name = path.name
        self._vectors: dict[str, FloatArray | None] = {}
        with naming(path.name), opening_errors():
            self._data = _mapped(path)
            start = len(codecs.BOM_UTF8) * (self._data[:3] == codecs.BOM_UTF8)
            header = _HEADER.match(self._data, start)
            row = _TEXT_ROW.match(self._data, header.end() if header else start)
            if not header and not row:
                raise UnreadableError(
                    "is not a word2vec or GloVe file. Unzip it if it is an archive; from gensim, "
                    "write it with save_word2vec_format."
                )
            width = len(row[1].split()) if row else 0
            self._width = int(header[2]) if header else width
            self._binary = width != self._width
            index = self._index_binary if self._binary else self._index_text
            self._places, rows = index(header.end() if header else start)
            if header and (rows != int(header[1]) or not rows * self._width):
                raise UnreadableError(
                    f"announces {int(header[1]):,} vectors of {self._width} numbers, and holds "
                    f"{rows:,}. It may be cut short: download it again."
                )
        self.signature = f"word vectors {hashlib.sha256(self._data).hexdigest()[:16]}"

    def embed(self, windows: Sequence[str]) -> FloatArray:
        points = np.empty((len(windows), self._width))
        for index, window in enumerate(windows):
            vectors = map(self._vector, _WORD.findall(as_read(window)))
            if not (known := [vector for vector in vectors if vector is not None]):
                raise UnknownWordsError(
                    f"{self._name} has none of the words in the passage {opening(window, 60)!r}. "
                    "Use vectors for the story's language, or raise --window-words."
                )
            points[index] = np.mean(known, axis=0, dtype=np.float64)
        return points

    def _vector(self, word: str) -> FloatArray | None:
        """Cased files hold some names only in capitals, and GloVe has "Anna" but not "Anna's"."""
        if word not in self._vectors:
            stem = word.partition("'")[0]
            forms = (form.encode() for form in (word.lower(), word, stem.lower(), stem))
            place = next((self._places[form] for form in forms if form in self._places), None)
            self._vectors[word] = None if place is None else self._parse(word, place)
        return self._vectors[word]

    def _parse(self, word: str, place: int) -> FloatArray:
        if self._binary:
            vector = np.frombuffer(self._data, _FLOAT, self._width, place)
        else:
            try:
                vector = np.array(self._data[place : self._line_end(place)].split(), _FLOAT)
            except ValueError:
                vector = np.empty(0, _FLOAT)
        if len(vector) != self._width or not np.isfinite(vector).all():
            raise InputError(
                f"{self._name} is damaged: {word!r} does not have {self._width} finite numbers."
            )
        return vector

    def _index_text(self, place: int) -> tuple[dict[bytes, int], int]:
        places: dict[bytes, int] = {}
        rows = 0
        while place < len(self._data):
            end = self._line_end(place)
            if word := _TEXT_WORD.match(self._data, place, end):
                places.setdefault(word[1], word.end())
            rows += bool(word or self._data[place:end].strip())
            place = end + 1
        return places, rows

    def _index_binary(self, place: int) -> tuple[dict[bytes, int], int]:
        places: dict[bytes, int] = {}
        rows, size = 0, self._width * _FLOAT.itemsize
        while (word := _BINARY_WORD.match(self._data, place)) and (
            place := word.end() + size
        ) <= len(self._data):
            places.setdefault(word[1], word.end())
            rows += 1
        return places, rows

    def _line_end(self, place: int) -> int:
        end = self._data.find(b"\n", place)
        return len(self._data) if end < 0 else end


def _mapped(path: Path) -> mmap.mmap:
    """The file's bytes, which take no memory until they are used. Gzip is unpacked to disk."""
    with ExitStack() as stack:
        given = stack.enter_context(path.open("rb"))
        file: IO[bytes] = given
        if given.peek(2).startswith(b"\x1f\x8b"):
            file = stack.enter_context(tempfile.TemporaryFile())
            try:
                shutil.copyfileobj(gzip.GzipFile(fileobj=given), file)
            except (EOFError, zlib.error) as error:
                raise UnreadableError("is damaged: it cannot be unpacked to its end.") from error
            file.flush()
        try:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except ValueError:
            raise UnreadableError("is empty.") from None
