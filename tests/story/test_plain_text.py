import json
import textwrap

import pytest

from suspense.errors import InputError
from suspense.story import Story
from tests.story.books import HEADINGS, PARAGRAPHS, TEXTS, TITLES, text, texts

BODY = "\n\n".join(PARAGRAPHS[0])


def kinds(story):
    return [piece.kind for piece in story.left_out]


def test_shared_inputs(shared):
    expected = json.loads((shared / "inputs" / "expected.json").read_text(encoding="utf-8"))
    for name in expected["files"]:
        found = texts(Story.from_file(shared / "inputs" / name))
        assert [" ".join(chapter.split()) for chapter in found] == expected["chapters"], name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, newline):
    assert texts(Story.from_bytes(text().replace("\n", newline).encode(encoding), "a.txt")) == TEXTS


@pytest.mark.parametrize("joint", ["\n", "\n\n", "\n \n\n"])
@pytest.mark.parametrize("width", [40, 62, 72, 1000])
@pytest.mark.parametrize("indent", ["", "    "])
@pytest.mark.parametrize("headings", [HEADINGS, ["I", "II", "III"]])
def test_layouts(joint, width, indent, headings):
    book = text(headings, lambda p: textwrap.fill(p, width, initial_indent=indent), joint)
    found = texts(Story.from_text(book))
    if joint == "\n" and not indent:  # a full last line leaves a paragraph's end unmarked
        assert [chapter.split() for chapter in found] == [chapter.split() for chapter in TEXTS]
    else:
        assert found == TEXTS


@pytest.mark.parametrize(
    "headings",
    [
        ["CHAPTER IV.", "CHAPTER V.", "CHAPTER VI."],
        ["Chapter Twenty", "Chapter Twenty-One", "chapter twenty-two"],
        ["1. The Weir", "2. Low water", "3. What did the mud keep?"],
        ["01 The Weir", "02 Low Water", "03 The Mud"],
        ["I The Weir", "II Low Water", "III The Mud"],
        ["I", "II", "III"],
        ["1.", "2.", "3."],
        ["One", "Two", "Three"],
        ["- 1 -", "- 2 -", "- 3 -"],
        ["Prologue", "Episode 1", "Epilogue"],
        ["Prologue", "1", "2"],
        ["CHAPTER\n\nONE", "CHAPTER\n\nTWO", "CHAPTER\n\nTHREE"],
        ["EP01: Weir", "EP02: Water", "EP03: Mud"],
        ["ADVENTURE I. WEIR", "ADVENTURE II. WATER", "ADVENTURE III. MUD"],
        ["Ines, 1999", "Oduya, 2000", "Ines, 2010"],
        ["[1]", "[2]", "[3]"],
        ["✦ Chapter 1 ✦", "✦ Chapter 2 ✦", "✦ Chapter 3 ✦"],
        ["Chapter 10", "Chapter 10a", "Final Chapter"],
        ["Book 1, Chapter 1", "Book 1, Chapter 2", "Book 2, Chapter 1"],
        ["POV: Ines", "POV: Oduya", "POV: Ines"],
        ["INES\n\nLeeds, 1941", "ODUYA\n\nLagos, 1942", "INES\n\nLeeds, 1943"],
        ["Chapter 1", "2", "Chapter Three"],
        ["Day 1", "Day 2", "Day 3"],
        ["PART ONE", "PART TWO", "PART THREE"],
        ["Chapter 1\nThe Weir", "Chapter 2\nLow Water", "Chapter 3\nThe Mud"],
        ["I\n\nThe weir", "II\n\nLow water", "III\n\n“What Mud!”"],
        ["Chapter 1: She finds the gate.", "Chapter 2: They wait.", "Chapter 3: He is back."],
        ["INES", "ODUYA", "INES"],
        ["Ines", "Oduya", "Ines"],
        ["The weir", "Low water", "What the mud kept"],
        TITLES,
        [f"## {title}" for title in TITLES],
        [f"# Chapter {at}\n\n## {title}" for at, title in enumerate(TITLES, 1)],
        [f"**{title}**" for title in TITLES],
        [f"{title}\n=====" for title in TITLES],
        [title.center(70) for title in TITLES],
    ],
    ids=lambda headings: headings[0],
)
@pytest.mark.parametrize("front", ["", "THE KEEPER\n\nby Ada Reyes\n\n"])
def test_headings(headings, front):
    story = Story.from_text(front + text(headings))
    assert texts(story) == TEXTS
    assert all(chapter.title for chapter in story.chapters)


@pytest.mark.parametrize(
    "prose",
    [
        "Chapter four was missing.",
        "Chapter four. That was where he had stopped.",
        "Part One of the plan had failed.",
        "He is no taller, and he never will be any taller, than\nI.",
        "1. Rope\n\n2. Candles\n\n3. Bread",
        "KEEP OUT",
        "One.\n\nShe breathed.\n\nTwo.\n\nShe breathed again.\n\nThree.",
        "Contents unknown, the label said.",
        "Notes",
    ],
)
@pytest.mark.parametrize("heading", ["", "Chapter 1\n\n"])
def test_prose_is_not_taken_for_a_heading(prose, heading):
    story = Story.from_text(f"{heading}{BODY}\n\n{prose}\n\n{BODY}")
    assert [chapter.split() for chapter in texts(story)] == [f"{BODY} {prose} {BODY}".split()]


@pytest.mark.parametrize(
    "headings",
    [
        ["PART ONE\n\nChapter 1", "Chapter 2", "PART TWO\n\nChapter 1"],
        ["PART ONE\n\nI", "II", "PART TWO\n\nI"],
        ["# The Keeper\n\n## PART ONE\n\n### Weir", "### Water", "## PART TWO\n\n### Mud"],
    ],
)
def test_parts_group_chapters(headings):
    story = Story.from_text(text(headings))
    assert texts(story) == TEXTS
    assert [chapter.part for chapter in story.chapters] == ["PART ONE", "PART ONE", "PART TWO"]


@pytest.mark.parametrize("heading", ["Chapter {}", "{}. The Weir", "# The Weir", "THE WEIR"])
def test_numbered_sections_are_scene_breaks(heading):
    book = "".join(f"{heading.format(at)}\n\n1\n\n{BODY}\n\n2\n\n{BODY}\n\n" for at in (1, 2))
    assert texts(Story.from_text(book)) == [f"{TEXTS[0]}\n\n{TEXTS[0]}"] * 2


@pytest.mark.parametrize(
    ("front", "back", "kind"),
    [
        ("Contents\n\n" + "\n".join(HEADINGS), "", "contents"),
        ("\n\n".join(f"{heading} ..... 7" for heading in HEADINGS), "", "contents"),
        ("For my sister, who swam first.", "", "dedication"),
        ("The Keeper\n\nDedication\n\nTo everyone that I kept waiting.", "", "dedication"),
        ("Copyright © 2031 Ada Reyes. All rights reserved.", "", "imprint"),
        ("“All rivers lie.”\n\n—Old Proverb", "", "epigraph"),
        ("", "THE END\n\nAcknowledgments\n\nI owe a great deal to my editor.", "acknowledgements"),
        ("", "About the Author\n\nAda Reyes lives beside a canal.", "about the author"),
        ("", "Colophon\n\nThis text was set in Caslon.", "licence"),
        (
            "Free to copy.\n*** START OF THIS PROJECT GUTENBERG EBOOK X ***",
            "End of Project Gutenberg's X\n\nTerms.",
            "Project Gutenberg footer",
        ),
        (
            "*** START OF THE PROJECT GUTENBERG EBOOK X ***",
            "*** END OF THE PROJECT GUTENBERG EBOOK X ***\nTerms.",
            "Project Gutenberg footer",
        ),
        ("[Illustration: The weir\n\nat night]", "", "caption"),
        ("<think>\nChapter 1\n\nA river, maybe.\n</think>", "", "thinking"),
        ("Sure! Here is a short story about a river:\n\n---", "", "preamble"),
        ("Certainly!\n\nHere's the story you asked for.", "", "preamble"),
        ("Absolutely — here’s a short thriller:", "", "preamble"),
        ("[THINK]A river.[/THINK]", "", "thinking"),
        ("<story>", "</story>", "model's tags"),
        ("", "Would you like me to:\n\n1. Go on?\n2. Change the ending?", "closing remarks"),
        ("", "Hope you enjoyed! 😊", "closing remarks"),
        ("", "Thank You for Reading\n\nPlease leave a review.", "to the reader"),
        ("", "---\n\n**Word count:** 167", "closing remarks"),
        ("", "Let me know if you'd like any changes!", "closing remarks"),
        ("", "Would you like me to make it longer?", "closing remarks"),
    ],
)
def test_matter_is_left_out_and_counted(front, back, kind):
    story = Story.from_text(f"{front}\n\n{text()}\n\n{back}")
    assert texts(story) == TEXTS
    assert any(piece.kind == kind and piece.words for piece in story.left_out)


@pytest.mark.parametrize(
    "front",
    [
        "Contents\n\nThe Weir\nLow Water",
        "THE KEEPER\n\nFor Ana",
        "Dedication\n\nFor Ana.",
        "Copyright 2031 Ada Reyes",
    ],
)
@pytest.mark.parametrize("rest", ["", text()], ids=["alone", "before chapters"])
def test_an_untitled_opening_is_never_dropped_with_front_matter(front, rest):
    assert texts(Story.from_text(f"{front}\n\n{BODY}\n\n{rest}"))[0] == TEXTS[0]


@pytest.mark.parametrize(
    ("first", "last"),
    [
        ("Okay, breathe.", "“Let me know if you want any changes,” the tailor said."),
        ("Sure, he had lied before.", "I hope you are happy now."),
        ("Here is the story of how I drowned.", "Let me know if you find the box."),
        ("For Ines, the day began badly.", "He had written 900 words."),
        ("By Tuesday the river had risen.", "She threw this edition in the fire."),
        ("Of course!", "Would you like me to stay?"),
        ("First published in 1920, the book had a smell.", "I hope you never read this story."),
        ("To Whom It May Concern,", "I can feel the darkness expanding."),
    ],
)
def test_story_that_resembles_a_wrapper_is_kept(first, last):
    story = Story.from_text(f"{first}\n\n{BODY}\n\n{last}")
    assert texts(story) == [f"{first}\n{TEXTS[0]}\n{last}"]
    assert story.left_out == ()


def test_a_narrators_preface_is_story_and_an_authors_is_not():
    authors = "This book was written for readers of the first edition."
    assert texts(Story.from_text(f"Preface\n\n{authors}\n\n{text()}")) == TEXTS
    assert texts(Story.from_text(f"Preface\n\n{BODY}\n\n{text()}")) == [TEXTS[0], *TEXTS]


def test_marks_for_italics_and_notes_are_removed():
    story = Story.from_text(
        "It was _very_ **cold**[1] in any_thing_ but a ﬁre.\n\n[1] A note.\n\nHe left."
    )
    assert texts(story) == ["It was very cold in anything but a fire.\nHe left."]
    assert kinds(story) == ["note"]


def test_markdown_links_and_comments():
    source = (
        "---\ntitle: Mud\n---\nShe [ran](http://x.example) <!-- fix -->\\*far\\* past <script>."
    )
    story = Story.from_bytes(source.encode(), "a.md")
    assert (story.title, texts(story)) == ("Mud", ["She ran far past <script>."])


def test_comments_in_a_google_docs_download_are_left_out():
    story = Story.from_text(text().replace("nail.", "nail.[a]") + "[a]Too slow?\n[b]Agreed.\n")
    assert (texts(story), kinds(story)) == (TEXTS, ["note"])


def test_a_story_with_the_title_of_some_matter_keeps_its_opening():
    assert texts(Story.from_text("Synopsis\n\n" + "\n\n".join(TEXTS))) == ["\n".join(TEXTS)]


def test_turns_of_a_chat_are_not_headings():
    story = Story.from_text(f"{BODY}\n\n### Human: And then?\n\n### Assistant: It rained.")
    assert texts(story) == [f"{TEXTS[0]}\nHuman: And then?\nAssistant: It rained."]


def test_chapter_pattern_overrides_detection():
    book = text(["@@ one", "Chapter 9", "@@ two"])
    story = Story.from_text(book, chapter_pattern="@@")
    assert texts(story) == [f"{TEXTS[0]}\nChapter 9\n{TEXTS[1]}", TEXTS[2]]
    for pattern, message in [("(", "not a regular expression"), ("Canto", "no line that starts")]:
        with pytest.raises(InputError, match=message):
            Story.from_text(book, chapter_pattern=pattern)


@pytest.mark.parametrize(
    ("ending", "flags"),
    [
        ("", ()),
        ("Your loving son,\n\nHamish", ()),
        ("“Wait—”", ()),
        ("She turned to the", ("truncated",)),
        ("I will not cry today. " * 12, ("looping",)),
        ("and on and on " * 40, ("looping", "truncated")),
    ],
)
def test_flags(ending, flags):
    assert Story.from_text(f"{BODY}\n\n{ending}").flags == flags
