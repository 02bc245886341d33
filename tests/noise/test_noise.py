import random

import numpy as np
import pytest

import suspense
from suspense import Story
from suspense.noise import NOTES, _english, find_flags
from suspense.noise.wording import echo_share
from suspense.story import split_sentences

ALARMS = [
    f"{who} {does}."
    for who in ("The killer", "A shadow", "The beast", "Her brother", "The gunman")
    for does in ("screamed in the dark", "raised the knife", "broke the door", "was very close")
]
FRIGHTS = "blood knife scream murder terror corpse bomb fire gun panic death trap poison doom"


@pytest.fixture(scope="module")
def sentences(sample):
    return split_sentences("\n\n".join(scene.text for scene in Story.from_file(sample).scenes))


@pytest.fixture(scope="module")
def texts(sentences):
    rng, some = random.Random(0), sentences[:60]
    words = " ".join(some).split()
    salad = " ".join(rng.sample(words, 200)) + "."
    return {
        "real": " ".join(some),
        "salad": salad,
        "falls apart": f"{' '.join(some[:30])} {salad}",
        "frights": " ".join(rng.choices(FRIGHTS.split(), k=100)) + ".",
        "alarms": " ".join(rng.choices(ALARMS, k=40)),
        "shuffled": " ".join(rng.sample(some, len(some))),
    }


@pytest.mark.parametrize(
    ("kind", "flag"),
    [
        ("salad", "salad"),
        ("falls apart", "salad"),
        ("frights", "salad"),
        ("alarms", "looping"),
        ("shuffled", "shuffled"),
    ],
)
def test_noise_is_flagged_with_a_note_and_floored(kind, flag, texts):
    analysis = suspense.analyze(Story.from_text(texts[kind]))
    assert flag in analysis.flags
    assert NOTES[flag] in analysis.notes
    assert suspense.score([texts[kind]]) == [0]


def test_prose_is_not_flagged_even_without_capitals_or_commas(texts):
    for text in (texts["real"], texts["real"].lower().replace(",", "")):
        assert suspense.analyze(Story.from_text(text)).flags == ()


def test_another_language_is_not_salad():
    spanish = Story.from_text(
        "La noche era muy oscura y nadie en el pueblo quería salir de su casa. Los perros ladraban "
        "junto al río, mientras la abuela contaba a los niños una historia que ya conocían."
    )
    assert find_flags(spanish, {}) == ()


def test_echoes_are_phrases_seen_before():
    assert echo_share(list("abc,abc.abd")) == pytest.approx(3 / 9)


def test_cohesion_is_standard_normal_over_shuffles(sentences):
    cohesion, rng, some = _english()[1], random.Random(0), sentences[:40]
    null = [cohesion.z(rng.sample(some, 40)) for _ in range(200)]
    assert (np.mean(null), np.std(null)) == pytest.approx((0, 1), abs=0.25)
    assert cohesion.z(sentences) > 5


def test_a_score_is_mean_suspense_whatever_else_is_in_the_batch(texts, sentences):
    text, other = texts["real"], " ".join(sentences[100:125])
    (alone,) = suspense.score([text], cache=False)
    assert alone == suspense.analyze(Story.from_text(text)).summary["suspense"] > 0
    batch = ["", other, "Bomb! Run!", text, "Hola. ¿Cómo estás esta noche, querida? " * 9]
    scores = suspense.score(iter(batch), cache=False)
    assert scores == [0, pytest.approx(*suspense.score([other])), 0, pytest.approx(alone), 0]
    with pytest.raises(TypeError, match="list of texts"):
        suspense.score(text)
