import pytest

from suspense.story import Story, story_files
from tests.story import books
from tests.story.books import HEADINGS, PARAGRAPHS, TEXTS, TITLES, WORD_PARAGRAPH, markup, texts


def read(data, suffix):
    return Story.from_bytes(data.encode() if isinstance(data, str) else data, f"book{suffix}")


def word(settings="", run="", headings=TITLES):
    heading = f"<w:p><w:pPr>{settings}</w:pPr><w:r>{run}<w:t>$</w:t></w:r></w:p>"
    return books.docx(markup(heading, WORD_PARAGRAPH, headings))


# Their words alone would not mark them as titles.
QUIET = ["The weir", "What the keeper did not tell them", "Why?"]
SAVED = {
    "styles.docx": books.docx(markup(books.WORD_HEADING, WORD_PARAGRAPH)),
    "bold.docx": word(run="<w:rPr><w:b/></w:rPr>"),
    "centred.docx": word('<w:jc w:val="center"/>'),
    "pages.docx": word(run='<w:br w:type="page"/>'),
    "large.docx": word(run='<w:rPr><w:sz w:val="36"/></w:rPr>', headings=QUIET),
    "underlined.docx": word(run='<w:rPr><w:u w:val="single"/></w:rPr>', headings=QUIET),
    "one by hand.docx": books.docx(
        markup(books.WORD_HEADING, WORD_PARAGRAPH).replace(
            '<w:pStyle w:val="Mine"/></w:pPr><w:r><w:t>Low',
            '<w:pageBreakBefore/><w:jc w:val="center"/></w:pPr><w:r><w:t>Low',
        )
    ),
    "bold.rtf": books.rtf(r"{\b $}\par ", headings=QUIET),
    "large.rtf": books.rtf(r"\fs36 $\fs24\par ", headings=QUIET),
    "classes.html": "<style>.c1{font-weight:700}</style>"
    + markup('<p><span class="c1">$</span></p>', '<p>$<sup><a href="#cmnt1">[a]</a></sup>', QUIET)
    + '<p><a href="#cmnt_ref1">[a]</a>Cut this?</p>',
    "notes.html": markup(
        '<h2>$</h2><p>Chapter Notes</p><blockquote class="userstuff">Late again!</blockquote>',
        '<p class="userstuff">$</p>',
    ),
    "byline.html": "<h1>Book</h1><p>Ada Reyes</p><p>May 2031</p>" + markup("<h1>$</h1>", "<p>$"),
    "renamed.txt": word("<w:pageBreakBefore/>"),
    "a.odt": books.odt(markup('<text:h text:outline-level="1">$</text:h>', "<text:p>$</text:p>")),
    "levels.rtf": books.rtf(extra=r"{\deleted gone}{\footnote a note}"),
    "centred.rtf": books.rtf(r"\page\pard\qc $\par "),
    "a.html": "<nav>Home</nav><h1>Book</h1><script>x()</script>" + markup("<h2>$</h2>", "<p>$"),
    "breaks.html": markup("<b>$</b><br><br>", "$<br><br>"),
    "a.pdf": books.typeset(TITLES),
    "whole-pages.pdf": books.typeset(TITLES, lines_a_page=30),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_format_gives_the_same_chapters(name):
    story = read(SAVED[name], name)
    assert texts(story) == TEXTS
    assert [chapter.title for chapter in story.chapters] in (TITLES, QUIET)


def test_word_page_breaks_alone_part_chapters():
    page = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'
    assert texts(read(books.docx(markup(page, WORD_PARAGRAPH)), ".docx")) == TEXTS


def test_a_line_that_word_drew_from_three_stars_is_a_scene_break():
    ruled = '<w:p><w:pPr><w:pBdr><w:bottom w:val="dotted"/></w:pBdr></w:pPr><w:r>'
    body = WORD_PARAGRAPH.replace("<w:p><w:r>", ruled).replace("$", "She left.")
    story = read(books.docx(body + WORD_PARAGRAPH.replace("$", "He came.")), ".docx")
    assert texts(story) == ["She left.\n\nHe came."]


def test_docx_changes_text_boxes_and_drop_caps():
    box = f"<w:txbxContent>{WORD_PARAGRAPH.replace('$', 'It was boxed.')}</w:txbxContent>"
    body = (
        '<w:p><w:pPr><w:framePr w:dropCap="drop"/></w:pPr><w:r><w:t>S</w:t></w:r></w:p>'
        "<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr><w:r><w:t>he was </w:t></w:r></w:p>"
        "<w:p><w:del><w:r><w:delText>early</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>late.</w:t></w:r></w:ins><w:r><mc:AlternateContent>"
        f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "</mc:AlternateContent></w:r></w:p>"
    )
    assert texts(read(books.docx(body), ".docx")) == ["She was late.\nIt was boxed."]


def test_odt_changes_notes_and_text_boxes():
    body = (
        "<text:tracked-changes><text:p>Deleted words.</text:p></text:tracked-changes>"
        "<text:p>She<text:s/>was<text:note><text:p>A note.</text:p></text:note>"
        "<office:annotation><text:p>Cut?</text:p></office:annotation>"
        "<draw:text-box><text:p>It was boxed.</text:p></draw:text-box> late.</text:p>"
    )
    assert texts(read(books.odt(body), ".odt")) == ["She was late.\nIt was boxed."]


def test_epub_follows_the_spine_and_the_navigation():
    (a, b), (c, d), (e, f) = PARAGRAPHS
    pages = {
        "title.xhtml": '<section epub:type="titlepage"><h1>The Keeper</h1></section>',
        "z.xhtml": f'<h2>I</h2><p><span class="dropcap">I</span>{a[1:]}</p><p>{b}</p>'
        f'<p id="two">{c}<a epub:type="noteref">1</a></p><aside epub:type="footnote">No.</aside>',
        "a.xhtml": f"<p>{d}</p>",
        "m.xhtml": f'<h2>{TITLES[2]}</h2><div class="dropcap">W</div>\n<p>{e[1:]}</p><p>{f}</p>',
    }
    contents = dict(zip(["z.xhtml", "z.xhtml#two", "m.xhtml"], TITLES, strict=True))
    story = read(books.epub(pages, {"title.xhtml": "Title Page", **contents}), ".epub")
    assert texts(story) == TEXTS
    assert (story.title, [chapter.title for chapter in story.chapters]) == ("The Keeper", TITLES)


def test_pdf_joins_split_words_but_keeps_real_hyphens():
    lines = [
        "The well-made boat was quite aban-",
        "doned, though it was truly a well-",
        "made boat.",
    ]
    data = books.pdf([[(60, 500 - 14 * at, 10, line) for at, line in enumerate(lines)]])
    expected = "The well-made boat was quite abandoned, though it was truly a well-made boat."
    assert texts(read(data, ".pdf")) == [expected]


def test_pdf_drop_cap_joins_its_word_wherever_it_was_drawn():
    lines = [(80, 500, 10, "he found the gate open and the"), (80, 486, 10, "lamp still burning.")]
    data = books.pdf([[(60, 486, 30, "S"), (60, 540, 10, "Chapter 1"), *lines]])
    assert texts(read(data, ".pdf")) == ["She found the gate open and the lamp still burning."]


def test_pdf_chapter_numbers_at_the_top_of_every_page_are_not_running_heads():
    pages = [
        [(60, 500, 10, f"Chapter {at}"), (60, 470, 10, line), (205, 40, 10, str(at))]
        for at, line in enumerate(["She came.", "She saw it.", "She left."], 1)
    ]
    assert texts(read(books.pdf(pages), ".pdf")) == ["She came.", "She saw it.", "She left."]


def test_fountain_and_fdx_agree():
    fountain = (
        "Title: Mud\nAuthor: A. Reyes\n\nFADE IN:\n\n# Act one\n\nEXT. WEIR - NIGHT\n\n"
        "A lamp *burns*. [[too dark?]]\n\n/* INT. CUT\n\nGone. */\n\nINES (CONT'D)\n(softly)\n"
        "Hello?\n\nCUT TO:\n\n.THE MUD\n\n!NOTHING MOVES\nat all.\n"
    )
    elements = [
        ("Action", "FADE IN:"),
        ("Scene Heading", "Ext. Weir - night"),
        ("Action", "A lamp burns."),
        ("Character", "Ines"),
        ("Parenthetical", "(softly)"),
        ("Dialogue", "Hello?"),
        ("Transition", "CUT TO:"),
        ("Scene Heading", "THE MUD"),
        ("Action", "NOTHING MOVES at all."),
    ]
    note = "<ScriptNote><Paragraph><Text>Hm.</Text></Paragraph></ScriptNote>"
    content = "".join(
        f'<Paragraph Type="{k}">{note}<Text>{t}</Text></Paragraph>' for k, t in elements
    )
    expected = ["A lamp burns.\nINES: (softly) Hello?", "NOTHING MOVES at all."]
    for story in (
        read(fountain, ".fountain"),
        read(f"<FinalDraft><Content>{content}</Content></FinalDraft>", ".fdx"),
    ):
        assert [scene.text for scene in story.scenes] == expected


def test_subtitles_keep_their_times():
    srt = (
        "1\n00:00:01,500 --> 00:00:03,000\n<i>The gate</i>\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n{\\an8}is open.\n\n"
        "3\n01:00:05,000 --> 01:00:06,250\n- Who is\n- there now?\n\n"
        "4\n01:00:07,000 --> 01:00:08,000\nSubtitles by Ada\n"
    )
    scenes = read(srt, ".srt").recut(4).scenes
    assert [(s.text, s.start_time, s.end_time) for s in scenes] == [
        ("The gate is open.", 1.5, 4.0),
        ("Who is there now?", 3605.0, 3606.25),
    ]


def test_rolling_captions_are_read_once():
    vtt = (
        "WEBVTT\n\nfirst\n00:01.000 --> 00:02.000\n \nthe<00:01.500><c> gate</c>\n\n"
        "NOTE fix this\n\nsecond\n00:02.000 --> 00:03.000\nthe gate\nis open\n\n"
        "00:03.000 --> 00:04.000 align:start\n<v Ines>is open\nwide &amp; dark\n"
    )
    assert texts(read(vtt, ".vtt")) == ["the gate is open wide & dark"]


@pytest.mark.parametrize(
    "names",
    [
        ["ch1.txt", "ch2.md", "ch10.txt"],
        ["Chapter One.txt", "Chapter Two.txt", "Chapter Three.txt"],
        ["prologue.txt", "1.txt", "epilogue.txt"],
        ["Part 1/9 weir.txt", "Part 1/10 water.txt", "Part 2/1 mud.txt"],
    ],
)
@pytest.mark.parametrize("headings", [["", "", ""], HEADINGS, [f"# {title}" for title in TITLES]])
def test_a_folder_is_read_in_natural_order(tmp_path, names, headings):
    for name, heading, body in zip(names, headings, TEXTS, strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{heading}\n\n{body}", encoding="utf-8")
    for stray in (".DS_Store", "~$ch1.docx", "cover.png", "README.md"):
        (tmp_path / stray).write_bytes(b"\0\1")
    assert story_files(tmp_path, recursive=True) == [tmp_path / name for name in names]
    assert texts(Story.from_file(tmp_path)) == TEXTS


def test_a_chapters_own_folder_holds_scenes_and_notes_are_left_out(tmp_path):
    files = {
        "Chapter 1/a.txt": TEXTS[0],
        "Chapter 1/b.txt": TEXTS[1],
        "Chapter 2/a.txt": TEXTS[2],
        "Research/weirs.txt": "Weirs hold water back.",
        "99 Acknowledgements.txt": "I owe it all to my agent.",
    }
    for name, body in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(body, encoding="utf-8")
    story = Story.from_file(tmp_path)
    assert texts(story) == [f"{TEXTS[0]}\n\n{TEXTS[1]}", TEXTS[2]]
    assert {piece.kind for piece in story.left_out} == {"working notes", "acknowledgements"}


def test_real_files_agree_across_formats(shared):
    folder = shared / "data" / "formats"
    for script in ("Brick-and-Steel", "The-Last-Birthday-Card"):
        fountain, fdx = (
            Story.from_file(folder / f"{script}.{kind}") for kind in ("fountain", "fdx")
        )
        assert fountain.scenes == fdx.scenes
    plain = Story.from_file(shared / "data" / "novels" / "11_alices_adventures_in_wonderland.txt")
    for name in ("pg11.epub", "alice_in_wonderland.pdf"):
        sizes = [len(chapter.split()) for chapter in texts(Story.from_file(folder / name))]
        assert sizes == pytest.approx([len(chapter.split()) for chapter in texts(plain)], rel=0.01)
