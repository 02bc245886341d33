import gzip
import json
import math
import subprocess
import sys
import tracemalloc

import pandas as pd
import pytest

from suspense.errors import InputError
from suspense.story import tables
from suspense.story.tables import find_column, numbers, read_rows, read_table, texts

TITLES = ["NA", "1917", "Café “Noir”; or, the end"]
CLEAN = 'id,title,score\n007,NA,1.5\n008,1917,\n009,"Café “Noir”; or, the end",1200.25\n'
GERMAN = 'id;title;score\n007;NA;1,5\n008;1917;\n009;"Café “Noir”; or, the end";1.200,25\n'
OBJECTS = [
    {"id": f"00{number}", "title": title, "score": score}
    for number, title, score in zip((7, 8, 9), TITLES, (1.5, None, 1200.25), strict=True)
]
LINES = "\n".join(map(json.dumps, OBJECTS))
SAVED = {
    "clean.csv": CLEAN.encode(),
    "bom.csv": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "mac.csv": CLEAN.replace("\n", "\r").encode(),
    "wide.csv": CLEAN.encode("utf-16"),
    "windows.csv": GERMAN.encode("cp1252"),
    "declared.csv": f"sep=;\n{GERMAN}".encode(),
    "headers.csv": CLEAN.replace("id,title,score", " ID , Title,SCORE ").encode(),
    "empty rows.csv": ("\n,,\n" + CLEAN.replace("\n", "\n\n,,\n")).encode(),
    "titled.csv": f"Spring survey,,\n\n{CLEAN}".encode(),
    "summed.csv": f"{CLEAN}Total,,1201.75\n".encode(),
    "padded.csv": CLEAN.replace("\n", ",,\n").encode(),
    "joined.csv": CLEAN.replace("\n008", "\nid,title,score\n008").encode(),
    "tabs.tsv": f"id\ttitle\tscore\n007\tNA\t1.5\n008\t1917\t\n009\t{TITLES[2]}\t1200.25".encode(),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": LINES.replace('"id": "008"', '"ID ": "008"').encode("utf-8-sig"),
    "lines.jsonl.gz": gzip.compress(f"\n{LINES}\n\n".encode()),
    "list.json": json.dumps(OBJECTS, indent=1).encode(),
    "table.parquet": pd.DataFrame(OBJECTS).to_parquet(),
}


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    table = read_table(saved(tmp_path, SAVED[name], name))
    assert table.shape == (3, 3)
    assert texts(table, "id").tolist() == ["007", "008", "009"]
    assert texts(table, "title").tolist() == TITLES
    assert numbers(table, "score").tolist() == pytest.approx([1.5, math.nan, 1200.25], nan_ok=True)
    assert len(list(read_rows(tmp_path / name))) == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "has no rows"),
        ("a.csv", "id,text\n", "has no rows"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "3 cells at line 3"),
        ("a.csv", "id,text\n1,a\n2\n", "1 cells at line 3"),
        ("a.csv", "text\nWell, then\nSo, no\n", "2 cells at line 2"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "never closed, in the row at line 2"),
        ("a.csv", "id,Text,text\n1,a,b\n", "two columns called 'text'"),
        ("a.csv", "a;b,c\n1;2,3\n", "could be separated by"),
        ("a.csv", bytes(range(256)) * 9, "is not text"),
        ("a.xlsx", b"PK\x03\x04....", "Save its table as CSV"),
        ("a.jsonl", '{"a": 1}\n{"a": \n', "at line 2"),
        ("a.json", '[{"a": 1}', "not a whole JSON list"),
        ("a.jsonl.gz", gzip.compress(LINES.encode())[:-12], "cannot be unpacked"),
        ("a.parquet", SAVED["table.parquet"][:-20], "cannot be read as Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_bad_table_is_named_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"^{name} .*{cause}"):
        read_table(saved(tmp_path, content, name))


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv does not exist"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('n,m\n"1,234",a\n5,b', [1234, 5]),
        ('n,m\n"1,234",a\n"0,5",b', [1.234, 0.5]),
        ("n;m\n1,234;a\n5;b", [1.234, 5]),
        ("n;m\n1.234;0,5\n5;1", [1234, 5]),
        ("n\tm\n1.234\ta\n−1e2\tb", [1.234, -100]),
        ("n,m\n1 234,a\nTRUE,b", [1234, 1]),
        ("n;m\n1.234;a\n5;b", "'1.234' in column 'n' at line 2, where the mark could"),
        ("n;m\n1.5;a\n2.5;a\n2,5;b", "'2,5' in column 'n' at line 4"),
        ("n,m\n1,a\n\nfive,b", "'five' in column 'n' at line 4, where a number"),
        ("n,m\n1e999,a", "finite"),
    ],
)
def test_numbers_are_read_or_the_cell_is_named(tmp_path, content, expected):
    table = read_table(saved(tmp_path, content))
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            numbers(table, "N")
    else:
        assert numbers(table, "N").tolist() == expected


def test_a_callers_own_frame_works_too():
    table = pd.DataFrame({"User Id": [7.0, None], "Rating": [4, None]})
    assert texts(table, "user_id").tolist() == ["7", ""]
    with pytest.raises(InputError, match="nothing in column 'Rating' at row 1"):
        numbers(table, "rating", required=True)
    with pytest.raises(InputError, match=r"User Id, Rating\. Did you mean 'Rating'"):
        find_column(table, "Ratings")


def test_unescaped_dialogue_in_tsv_and_cells_of_several_lines(tmp_path):
    rows = read_rows(saved(tmp_path, 'id\ttext\n1\t"Go," she said.\n2\tHe went.\n', "a.tsv"))
    assert [row["text"] for row in rows] == ['"Go," she said.', "He went."]
    rows = read_rows(saved(tmp_path, 'id,text\r\n1,"""Go.""\r\n\r\nHe; went."\r\n2,End\r\n'))
    assert [(r.number, r["text"]) for r in rows] == [(2, '"Go."\n\nHe; went.'), (5, "End")]


def test_a_lenient_read_goes_on_past_a_bad_row(tmp_path):
    rows = list(read_rows(saved(tmp_path, '{"a": 1}\noops\n{"a": 3}', "a.jsonl"), lenient=True))
    assert rows == [{"a": 1}, {}, {"a": 3}]
    assert "line 2" in rows[1].problem


def test_rows_stream_in_flat_memory_and_a_late_accent_is_decoded(tmp_path):
    content = "id,text\n" + f"1,{'word ' * 20_000}\n" * 300 + "2,Café déjà vu — “naïve”\n"
    path = saved(tmp_path, content.encode("cp1252"))
    next(read_rows(path))  # loads the decoder's own tables
    tracemalloc.start()
    for row in read_rows(path):
        last = row["text"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last == "Café déjà vu — “naïve”"
    assert peak < len(content) / 2


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_LINE_CHARACTERS", 1000)
    with pytest.raises(InputError, match="line over the limit"):
        next(read_rows(saved(tmp_path, gzip.compress(b"a" * 5000), "a.csv.gz")))


def test_importing_loads_no_table_library():
    code = "import sys, suspense.story.tables; print({'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
