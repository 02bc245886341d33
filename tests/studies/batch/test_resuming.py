import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import suspense
from suspense import InputError, Run
from suspense.studies.batch import Entry, require_alike, store, tables, write_run, writer

SIZES = {"scene_words": 20, "window_words": 10}
SAVED = Path(__file__).parent / "format-1"
STALLS = """
import json, sys, time, suspense
from suspense.studies.batch import job
job.PART_STORIES = 2
def stall(done, total):
    if done == 6:
        print("half", flush=True)
        time.sleep(600)
rows = json.loads(sys.argv[1])
suspense.batch(rows, sys.argv[2], scene_words=20, window_words=10, progress=stall)
"""


class Scorer:
    """Gives the analysis that an entry holds, and notes which it was asked for."""

    def __init__(self):
        self.asked = []

    def __call__(self, entry):
        self.asked.append(entry.id)
        return entry.content


@pytest.fixture(scope="module")
def entries(local):
    return [Entry(id, analysis, "1", {"n": id}) for id, analysis in local.analyses()]


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(writer, "PART_STORIES", 3)
    monkeypatch.setattr(writer, "_HELD_BYTES", 1000)
    monkeypatch.setattr(store, "_MERGED_SCENES", 10)
    monkeypatch.setattr(tables, "_GROUP_SCENES", 7)


def test_a_killed_run_resumes_and_no_second_writer_gets_in(rows, local, tmp_path, same_tables):
    command = [sys.executable, "-c", STALLS, json.dumps(rows), tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            assert first.stdout.readline() == "half\n"
            with pytest.raises(InputError, match="Another batch"):
                suspense.batch(rows, tmp_path, **SIZES)
        finally:
            first.kill()
    with pytest.raises(InputError, match="not finished"):
        Run.open(tmp_path)
    reports = []
    suspense.batch(rows, tmp_path, progress=lambda *report: reports.append(report), **SIZES)
    assert reports == [(6, 6)]
    same_tables(local.folder, tmp_path)


@pytest.mark.parametrize("share", [0, 0.3, 0.99])
def test_a_run_resumes_after_the_disk_fills(share, entries, tmp_path, same_tables):
    resource = pytest.importorskip("resource")
    write_run(entries, tmp_path / "whole", Scorer())
    room = int(share * (tmp_path / "whole" / "results.sqlite").stat().st_size)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(InputError, match="Cannot write"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            write_run(entries, tmp_path / "run", Scorer())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    write_run(entries, tmp_path / "run", scorer := Scorer())
    assert share < 0.9 or len(scorer.asked) < len(entries)
    same_tables(tmp_path / "whole", tmp_path / "run")


def test_only_new_and_regenerated_stories_are_scored(entries, tmp_path, same_tables):
    write_run(entries[:-1], tmp_path / "run", Scorer())
    changed = [replace(entry, columns={"m": 1}) for entry in reversed(entries[1:])]
    changed[4] = replace(changed[4], content=entries[0].content, digest="2")
    run = write_run(changed, tmp_path / "run", scorer := Scorer())
    assert (scorer.asked, run.absent) == (["s11", "s7"], 1)
    write_run(changed, tmp_path / "fresh", Scorer())
    same_tables(tmp_path / "fresh", tmp_path / "run")
    write_run(entries, tmp_path / "run", scorer := Scorer())
    assert scorer.asked == []


def test_the_callers_own_error_comes_through_and_loses_nothing(entries, tmp_path):
    def breaks():
        yield from entries[:7]
        raise ConnectionError("generator")

    with pytest.raises(ConnectionError):
        write_run(breaks(), tmp_path, Scorer())
    write_run(iter(entries), tmp_path, scorer := Scorer())
    assert scorer.asked == [entry.id for entry in entries[6:]]


def test_a_failure_is_tried_again(entries, tmp_path):
    def flaky(entry):
        if entry.id == "s2":
            raise InputError("Not now.")
        return entry.content

    assert write_run(entries, tmp_path, flaky).stories["error"].dropna().to_dict() == {
        2: "Not now."
    }
    assert write_run(entries, tmp_path, scorer := Scorer()).failed == 0
    assert scorer.asked == ["s2"]


def test_a_refused_command_leaves_a_finished_run_as_it_was(rows, local, tmp_path, same_tables):
    shutil.copytree(local.folder, folder := tmp_path / "run")
    with pytest.raises(InputError, match="scene_words is 20 there and 120 here"):
        suspense.batch(rows, folder)
    with pytest.raises(InputError, match="same id"):
        suspense.batch([*rows, rows[0]], folder, **SIZES)
    same_tables(local.folder, Run.open(folder).folder)


def test_unlike_signatures_are_never_pooled(entries, local, tmp_path):
    odd = entries[0].content
    odd = Entry("odd", replace(odd, signature=odd.signature | {"pivot": "kl"}), "1")
    write_run(entries, tmp_path / "run", Scorer())
    for folder in ("run", "new"):
        with pytest.raises(InputError, match="'odd' has another signature"):
            write_run([*entries, odd], tmp_path / folder, Scorer())
    require_alike([local, Run.open(tmp_path / "run")])
    with pytest.raises(InputError, match="pivot is 'jsd' there and 'kl' here"):
        require_alike([local, write_run([odd], tmp_path / "odd", Scorer())])


def test_damage_is_named_and_mended(entries, tmp_path):
    run = write_run(entries, tmp_path, Scorer())
    (tmp_path / "scenes.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"scenes\.parquet is missing or damaged"):
        run.table("scenes")
    assert write_run(entries, tmp_path, Scorer()).scenes["id"].nunique() == 12
    (tmp_path / "results.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"results\.sqlite is damaged"):
        write_run(entries, tmp_path, Scorer())


def test_a_run_in_format_1_opens_and_resumes(tmp_path):
    shutil.copytree(SAVED, folder := tmp_path / "run")
    run = Run.open(folder)
    assert (run.scored, run.failed, run.carried) == (1, 1, ("system",))
    assert run.analysis("ferry").summary["words"] == run.stories["words"][0]
    assert run.analysis("ferry").states.sum(axis=1) == pytest.approx(1)
    settings = json.loads((folder / "run.json").read_text())["settings"]
    ferry = Entry("ferry", None, run.stories["text_sha256"][0])
    assert write_run([ferry], folder, scorer := Scorer(), settings).scored == 1
    assert scorer.asked == []
