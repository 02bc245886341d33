from hypothesis import given
from hypothesis import strategies as st

from suspense.reading.prompted.stretches import plan_stretches
from suspense.story import Scene

SCENES = st.lists(st.tuples(st.integers(1, 150), st.booleans()), min_size=1, max_size=12)


@given(SCENES, st.sampled_from([" word", "字"]), st.integers(20, 200))
def test_every_word_is_read_once_within_the_limit_and_its_chapter(sizes, word, limit):
    texts = [word * size for size, _ in sizes]
    chapters = [sum(new for _, new in sizes[: index + 1]) for index in range(len(sizes))]
    scenes = [Scene(text, chapter, 1) for text, chapter in zip(texts, chapters, strict=True)]
    read, last = [""] * len(texts), None
    for stretch in plan_stretches(texts, scenes, len, limit):
        assert len(stretch.context + "".join(stretch.pieces)) <= limit
        (chapter,) = {chapters[scene] for scene in stretch.scenes}
        assert bool(stretch.context) == (chapter == last)
        last = chapter
        for scene, piece in zip(stretch.scenes, stretch.pieces, strict=True):
            read[scene] += piece
    assert read == texts
