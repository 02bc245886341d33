import gzip
import struct

import numpy as np
import pytest

import suspense
from suspense import InputError, Story
from suspense.reading.embedder import load_embedder
from suspense.reading.language_model import find_model

VECTORS = {"the": (1, 0), "cat": (0, 2), "Paris": (4, 4), "café": (-2, 0.5), "don't": (8, 8)}
MINI = "sentence-transformers/all-MiniLM-L6-v2"
GLOVE = "".join(f"{word} {x} {y}\n" for word, (x, y) in VECTORS.items()).encode()


def binary(end):
    rows = (word.encode() + b" " + struct.pack("<2f", *xy) + end for word, xy in VECTORS.items())
    return b"5 2\n" + b"".join(rows)


FORMS = {
    "glove.txt": GLOVE + b"cat name@domain.com 9 9\n. . . 9 9",
    "text.vec": b"5 2\n" + GLOVE.replace(b"\n", b" \n"),
    "windows.txt": b"\xef\xbb\xbf5 2\r\n" + GLOVE.replace(b"\n", b"\r\n") + b"\r\n",
    "tabs.tsv": GLOVE.replace(b" ", b"\t"),
    "lines.bin": binary(b"\n"),
    "packed.bin.gz": gzip.compress(binary(b"")),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_point_is_the_mean_of_the_known_words(name, tmp_path):
    (tmp_path / name).write_bytes(FORMS[name])
    points = load_embedder(tmp_path / name).embed(["The cat’s dog!", "Paris, CAFÉ.", "Don’t."])
    assert points.tolist() == [[0.5, 1], [1, 2.25], [8, 8]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"It was a dark night.\n", "not a word2vec or GloVe file"),
        (binary(b"\n")[:-9], "announces 5 vectors"),
        (b"6 2\n" + GLOVE, "announces 6 vectors"),
        (gzip.compress(GLOVE)[:-9], "damaged"),
        (b"the 1 0\ncat 1\n", "'cat' does not have 2 finite numbers"),
    ],
)
def test_a_bad_file_is_named(data, message, tmp_path):
    (tmp_path / "vectors").write_bytes(data)
    with pytest.raises(InputError, match=message):
        load_embedder(tmp_path / "vectors").embed(["the cat"])


def test_a_mistyped_file_is_not_looked_for_on_the_hub():
    with pytest.raises(InputError, match="does not exist"):
        load_embedder("vectors/glove.txt")


def test_vectors_set_the_path_and_the_signature(tmp_path):
    (file := tmp_path / "glove.txt").write_bytes(GLOVE)
    stories = [Story.from_text("The dog ran. A cat sat."), Story.from_text("A dog ran off.")]
    known, unknown = suspense.analyze_many(stories, embedder=file, window_words=3)
    assert known.path.speed == pytest.approx(5**0.5)
    assert "has none of the words" in str(unknown)
    (other := tmp_path / "other.txt").write_bytes(GLOVE + b"dog 1 1\n")
    (copy := tmp_path / "copy.gz").write_bytes(gzip.compress(GLOVE))
    assert load_embedder(copy).signature == known.signature["embedder"]
    assert load_embedder(other).signature != known.signature["embedder"]


def test_a_sentence_model_agrees_with_its_published_recipe():
    import transformers

    text, folder = "The ferry left at midnight, and nobody saw it go.", find_model(MINI).folder
    (point,) = load_embedder(MINI).embed([text])
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(folder)(**tokens).last_hidden_state
    mean = states[0].mean(0).detach().numpy()
    assert point == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)


def test_a_sentence_model_reads_past_its_limit():
    # Each half is 252 tokens, and the model reads 256 at once.
    sea, law = "The ship sailed north. " * 50 + "Go.", "The judge read on. " * 50 + "No."
    whole, *halves = load_embedder(MINI).embed([f"{sea} {law}", sea, law])
    assert halves[0] @ halves[1] < 0.5
    assert min(whole @ half for half in halves) > 0.65
