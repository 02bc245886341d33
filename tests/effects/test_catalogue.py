import json
from pathlib import Path

import numpy as np
import pytest

from suspense import (
    Catalogue,
    InputError,
    build_catalogue,
    find_elements,
    import_catalogue,
    recommend,
)

TAGS = {"Ash": {"dread", "slow burn"}, "Birch, The": {"dread", "farce"}}
TABLES = {
    "bars.csv": 'title,tags\nAsh,dread|slow burn\n"Birch, The",Dread | farce\n',
    "commas.csv": "\ufeffTitle;TAGS\r\nAsh;dread, slow burn,\r\n;\r\nBirch, The;dread, farce\r\n",
    "long.tsv": "title\ttag\nAsh\tdread\nBirch, The\tdread\nAsh\tslow burn\nBirch, The\tfarce\n",
    "ticks.csv": 'title,dread,slow burn,farce,year\nAsh,1,x,0,1999\n"Birch, The",TRUE,,1,2001\n',
    "pandas.csv": """title,tags\nAsh,"['dread', 'slow burn']"\n"Birch, The","['dread','farce']\"""",
    "lists.jsonl": "\n".join(json.dumps({"title": t, "tags": sorted(v)}) for t, v in TAGS.items()),
}


def imported(tmp_path, text, name="tags.csv", **options):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return import_catalogue(tmp_path / name, **options)


@pytest.mark.parametrize("name", TABLES)
def test_every_layout_gives_the_same_tags(tmp_path, name):
    catalogue = imported(tmp_path, TABLES[name], name)
    assert {title: set(catalogue.elements(title)) for title in catalogue.titles} == TAGS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,words\nAsh,a b\n", "no column called 'tags'"),
        ("title,tags\nAsh,a\n,b\n", "no title at line 3"),
        ("id,title,tags\n1,Ash,a\n1,Birch,b\n", "second title at line 3"),
        ("title,tags\nAsh,\n", "has no tags"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, text)


def test_titles_are_found_as_people_type_them(tmp_path):
    catalogue = imported(
        tmp_path,
        'id,title,year,tags\n1,"Matrix, The",1999,a\n2,Amélie,2001,a\n3,Heat,1995,a\n'
        "4,Heat,1986,a\n1917,Mirror,1975,a\n6,1917,2019,a\n7,Ocean’s Eleven,2001,a\n",
    )
    typed = [
        "the matrix",
        "Matrix (1999)",
        "AMELIE",
        "heat (1986)",
        "3",
        "id:1917",
        "oceans eleven",
    ]
    assert [catalogue.lookup.find(name) for name in typed] == [0, 0, 1, 3, 2, 4, 6]
    for name, message in {
        "Heat": r"Heat \(1995\) is id:3; Heat \(1986\) is id:4",
        "1917": "could mean 2 stories",
        "Mirorr": r"Did you mean 'Mirror \(1975\)'",
        "ocean": "Did you mean 'Ocean’s Eleven",
        "Heat (2020)": r"Heat \(1995\)' or 'Heat \(1986\)",
    }.items():
        with pytest.raises(InputError, match=message):
            catalogue.lookup.find(name)


def test_a_run_is_tagged_as_each_story_would_be_and_survives_saving(families, tmp_path):
    built = build_catalogue(families)
    built.save(tmp_path / "catalogue.json")
    loaded = Catalogue.load(tmp_path / "catalogue.json")
    alone = find_elements(families.analysis("7")).elements
    assert set(loaded.elements("id:7")) == {element.name for element in alone}
    assert recommend(loaded, "id:7") == recommend(built, "id:7")
    assert np.array_equal(loaded.columns["sales"], np.arange(200))
    assert alone[0].passage[5:25] not in (tmp_path / "catalogue.json").read_text()


def test_the_first_format_still_opens():
    catalogue = Catalogue.load(Path(__file__).parent / "catalogue-format-1.json")
    assert catalogue.elements("The Well") == ["pervasive dread", "eerie ending"]
    for method in ("profile", "paper"):
        assert (
            recommend(catalogue, "The Well", method=method).results[0].title == "The Attic (1988)"
        )


@pytest.mark.parametrize("change", [{"tagged": [[99]] * 6}, {"titles": []}, {"format": 2}])
def test_a_damaged_catalogue_is_refused(shelf, tmp_path, change):
    shelf.save(path := tmp_path / "shelf.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match="catalogue"):
        Catalogue.load(path)
