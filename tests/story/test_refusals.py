import random
import struct

import pytest

from suspense.errors import InputError
from suspense.story import Story, files, require_english
from tests.story import books

DOCX = books.docx(books.markup(books.WORD_HEADING, books.WORD_PARAGRAPH))
PAGE = {"a.xhtml": "<p>It rained.</p>"}


def encryption(algorithm):
    method = f'<EncryptionMethod Algorithm="{algorithm}"/>'
    return {"META-INF/encryption.xml": f"<e><EncryptedData>{method}</EncryptedData></e>"}


def declaring(size):
    """The document, with its first member's unpacked size falsified."""
    at = DOCX.index(b"PK\x01\x02") + 24
    return DOCX[:at] + struct.pack("<I", size) + DOCX[at + 4 :]


BAD = {
    "empty.txt": (b"", "is empty"),
    "blank.md": (b" \n\n***\n", "is empty"),
    "noise.txt": (random.Random(0).randbytes(5000), "is not text"),
    "thoughts.txt": (b"<think>I could write about", "only: thinking"),
    "long.txt": (b"a " * 5_001_000, "5,000,000 words"),
    "blob.txt": (b"QUJD" * 30_000, "data and not prose"),
    "cut.docx": (DOCX[:200], "is damaged"),
    "text.docx": (b"Not a ZIP archive.", "is damaged"),
    "xml.docx": (books.docx("<w:p>"), "is damaged"),
    "bomb.docx": (declaring(600_000_000), "500 MB"),
    "lying.docx": (declaring(100), "is damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0" + bytes(100), "password"),
    "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(100), "Save it as DOCX"),
    "photos.zip": (books.zipped({"a.jpg": "x"}), "no DOCX, EPUB or ODT"),
    "drm.epub": (books.epub(PAGE, {}, encryption("aes128-cbc")), "DRM"),
    "cut.pdf": (books.typeset()[:60], "is damaged"),
    "scan.pdf": (books.pdf([[], []]), "scan"),
    "cut.rtf": (books.rtf()[:300], "is damaged"),
    "other.fdx": (b"<html/>", "Final Draft"),
    "prose.srt": (b"It rained.", "no subtitles"),
    "stories.csv": (b"id,text\n1,It rained.", "table"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_its_cause(name):
    data, cause = BAD[name]
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        Story.from_bytes(data, f"C:\\Users\\ada\\{name}")


def test_obfuscated_fonts_are_not_drm():
    data = books.epub(PAGE, {}, encryption("http://www.idpf.org/2008/embedding"))
    assert Story.from_bytes(data, "a.epub").words == 2


def test_xml_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    script = (
        f'<!DOCTYPE FinalDraft [<!ENTITY e SYSTEM "{secret.as_uri()}">]><FinalDraft><Content>'
        "<Paragraph><Text>It rained. &e;</Text></Paragraph></Content></FinalDraft>"
    )
    assert books.texts(Story.from_bytes(script.encode(), "a.fdx")) == ["It rained."]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", DOCX),
        ("a.epub", books.epub(PAGE, {})),
        ("a.pdf", books.typeset()),
        ("a.rtf", books.rtf()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_random_damage_is_read_or_refused_and_never_crashes(name, data):
    chance, refused = random.Random(1), 0
    for _ in range(150):
        spoilt = bytearray(data)
        for _ in range(3):
            spoilt[chance.randrange(len(data))] = chance.randrange(256)
        try:
            assert Story.from_bytes(bytes(spoilt), name).scenes
        except InputError:
            refused += 1
    assert refused


def test_missing_and_oversized_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"^gone\.txt does not exist"):
        Story.from_file(tmp_path / "gone.txt")
    (tmp_path / "big.txt").write_text("It rained.")
    monkeypatch.setattr(files, "MAX_BYTES", 5)
    with pytest.raises(InputError, match=r"^big\.txt is over the limit"):
        Story.from_file(tmp_path / "big.txt")


@pytest.mark.parametrize(
    ("names", "message"),
    [([], "no chapter files"), (["1.txt", "1.md"], "holds both"), (["1.txt", "2.doc"], r"^2\.doc")],
)
def test_a_doubtful_folder_is_refused(tmp_path, names, message):
    for name in names:
        (tmp_path / name).write_text("It rained.")
    with pytest.raises(InputError, match=message):
        Story.from_file(tmp_path)


def test_a_title_never_holds_a_path():
    page = b"<title>/home/ada/drafts/mud.md</title><p>It rained.</p>"
    assert Story.from_bytes(page, "/home/ada/mud.html").title == "mud"


FRENCH = "Elle a trouvé la porte ouverte, et la lampe du gardien brûlait encore près de l’eau. "


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (FRENCH, "French"),
        (books.text() + FRENCH * 100, "French"),
        (
            "Sie fand das Tor offen, und die Lampe des Wärters brannte noch an ihrem Nagel.",
            "German",
        ),
        ("Она нашла ворота открытыми, и лампа сторожа всё ещё горела на гвозде.", "Russian"),
        ("她发现门开着，看守人的灯还在钉子上亮着。", "Chinese"),
    ],
    ids=range(5),
)
def test_another_language_is_refused_by_name(text, language):
    with pytest.raises(InputError, match=f"in {language},.*--model"):
        require_english(Story.from_text(text))


@pytest.mark.parametrize(
    "text",
    [
        "Run.",
        "Ciao, Maria.",
        "Ah dinnae ken whit ye’re oan aboot, an’ ah’m no’ gaun doon thon brae the nicht. " * 9,
        "Dey ain’ gwine ter fin’ nuffin’ down dar, sez he, kaze de ribber done tuk it. " * 9,
        "Jean-Baptiste Delacroix met Giuseppina Bevilacqua and Xochitl Quetzalli in Oaxaca. " * 9,
        "lamp gate river purple sleeps furiously mud nail bicycle tin " * 30,
        "asdf qwer zxcv uiop hjkl " * 40,
        books.text() * 3 + FRENCH * 5,
    ],
    ids=range(8),
)
def test_odd_english_is_accepted(text):
    assert require_english(Story.from_scenes([text])) is None
