"""One small book, and the same book saved in each format."""

import io
import textwrap
import zipfile
from xml.sax.saxutils import escape

TITLES = ["The Weir", "Low Water", "What the Mud Kept"]
PARAGRAPHS = [
    [
        "Ines found the gate open and the keeper’s lamp still burning on its nail. She called his "
        "name twice, and only the water answered her from under the planks.",
        "“He never leaves it lit,” said Mr. Oduya. He had come up from the café without his coat, "
        "and he would not look at the river.",
    ],
    [
        "They shut the sluices at dawn and waited for the level to fall. By nine the first stones "
        "showed, green and slick, and half the village stood along the bank.",
        "Chapter two of the keeper’s log had been cut out with a razor. Ines put the book in her "
        "pocket before anyone else could see the stubs.",
    ],
    [
        "What lay in the mud was a bicycle, and chained to the bicycle a well-made tin box. Nobody "
        "was drowned at all, and the crowd seemed almost sorry.",
        "“Is it yours?” she asked. The old man at her elbow took off his borrowed hat, and she saw "
        "that it was the keeper himself.",
    ],
]
TEXTS = ["\n".join(paragraphs) for paragraphs in PARAGRAPHS]
HEADINGS = [f"Chapter {number}: {title}" for number, title in enumerate(TITLES, 1)]


def texts(story):
    return [chapter.text for chapter in story.chapters]


def text(headings=HEADINGS, paragraph=str, joint="\n\n"):
    chapters = zip(headings, PARAGRAPHS, strict=True)
    return joint.join(joint.join([head, *map(paragraph, body)]) for head, body in chapters) + "\n"


def markup(heading, paragraph, headings=TITLES):
    return "".join(
        heading.replace("$", head) + "".join(paragraph.replace("$", escape(p)) for p in body)
        for head, body in zip(headings, PARAGRAPHS, strict=True)
    )


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


WORD_PARAGRAPH = "<w:p><w:r><w:t>$</w:t></w:r></w:p>"
WORD_HEADING = '<w:p><w:pPr><w:pStyle w:val="Mine"/></w:pPr><w:r><w:t>$</w:t></w:r></w:p>'


def docx(body):
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="mc"'
    styles = (
        '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
        '<w:style w:styleId="Mine"><w:name w:val="Mine"/><w:basedOn w:val="Titre1"/></w:style>'
    )
    return zipped(
        {
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {spaces}>{styles}</w:styles>",
        }
    )


def odt(body):
    spaces = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "text", "draw"))
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped({"content.xml": f"<office:document {spaces}>{content}</office:document>"})


def rtf(heading=r"\pard\outlinelevel0 $\par ", extra="", headings=TITLES):
    body = markup(heading, r"\pard $" + extra + r"\par ", headings)
    escaped = "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in body)
    return (r"{\rtf1\ansi{\fonttbl{\f0 Times;}}{\header Running head}" + escaped + "}").encode()


def epub(pages, contents, extra=None):
    """`pages` maps names to bodies in spine order; `contents` maps targets to labels."""
    items = "".join(
        f'<item id="{n}" href="{n}" media-type="application/xhtml+xml"/>' for n in sorted(pages)
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in pages)
    links = "".join(f'<li><a href="{to}">{label}</a></li>' for to, label in contents.items())
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": "<package><metadata><title>The Keeper</title></metadata><manifest>"
            f'{items}<item id="n" href="nav.xhtml" properties="nav"/></manifest>'
            f"<spine>{spine}</spine></package>",
            "b/nav.xhtml": f'<html><body><nav epub:type="toc"><ol>{links}</ol></nav></body></html>',
            **{
                f"b/{n}": f"<html><head><title/></head><body>{pages[n]}</body></html>"
                for n in sorted(pages)
            },
            **(extra or {}),
        }
    )


def pdf(pages):
    """Each page is a list of (x, y, size, text), set in Courier."""
    font = b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = b" ".join(b"%d 0 R" % (4 + 2 * at) for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d>>" % (kids, len(pages)),
        font,
    ]
    for lines in pages:
        stream = b"".join(
            b"BT /F %d Tf %d %d Td (%s) Tj ET\n" % (size, x, y, line.encode("cp1252"))
            for x, y, size, line in lines
        )
        objects += [
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 420 600]/Resources<</Font<</F 3 0 R>>>>"
            b"/Contents %d 0 R>>" % (len(objects) + 2),
            b"<</Length %d>>stream\n%s\nendstream" % (len(stream), stream),
        ]
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    size = len(objects) + 1
    trailer = b"trailer<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (size, len(data))
    return data + b"xref\n0 %d\n" % size + table + trailer


def typeset(headings=HEADINGS, lines_a_page=5):
    """The book as a PDF with running heads and page numbers."""
    pages = []
    for heading, paragraphs in zip(headings, PARAGRAPHS, strict=True):
        lines = [(60, 16, heading)]
        for paragraph in paragraphs:
            wrapped = textwrap.wrap(paragraph, 50, initial_indent="  ")
            lines += [(60 + 12 * line.startswith(" "), 10, line.strip()) for line in wrapped]
        for start in range(0, len(lines), lines_a_page):
            body = [
                (x, 500 - 14 * at, size, line)
                for at, (x, size, line) in enumerate(lines[start:][:lines_a_page])
            ]
            pages.append([(170, 560, 10, "THE KEEPER"), *body, (205, 40, 10, str(len(pages) + 1))])
    return pdf(pages)
