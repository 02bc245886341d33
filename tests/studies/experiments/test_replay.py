import hashlib
import json
import shutil
import socket
from pathlib import Path

import pandas as pd
import pytest

from suspense import FittedReader, InputError, Settings, analyze_states
from suspense.report.experiments import experiment_json, save_experiment, show_experiment
from suspense.studies.experiments import ablate, endings, ratings, replay, shuffle
from tests.studies.experiments.simulated import book

FACES = Path(__file__).parents[3] / "examples" / "faces.csv"
STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def study(tmp_path):
    folder = tmp_path / "study"
    (folder / "books").mkdir(parents=True)
    for seed in range(3):
        book(seed).save(folder / "books" / f"{seed}.json")
    found = endings(folder / "books", seed=5)
    (folder / "manifest.json").write_text(experiment_json(found, folder))
    return folder


@pytest.mark.parametrize("name", ["endings", "ablate", "shuffle", "ratings"])
def test_each_experiment_is_saved_shown_and_replayed(name, tmp_path, capsys):
    rows, saved, table = pd.read_csv(FACES), tmp_path / "faces.json", tmp_path / "ratings.csv"
    analyze_states(rows.assign(episode=rows["frame"] // 25)).save(saved)
    pd.DataFrame({"scene": range(40), "rating": [1, 3, 2, 5] * 10}).to_csv(table)
    found = {
        "endings": lambda: endings(saved),
        "ablate": lambda: ablate(saved, scenes="20-22", placebos=3),
        "shuffle": lambda: shuffle(saved, shuffles=3, seed=7),
        "ratings": lambda: ratings(table, story=saved, seed=7),
    }[name]()
    out = tmp_path / "out"
    save_experiment(found, out)
    show_experiment(found)

    assert "95% interval" in capsys.readouterr().out
    assert pd.read_csv(out / "results.csv")["low"][0] == pytest.approx(found.results["low"][0])
    assert len(pd.read_csv(out / "table.csv")) == len(found.table)
    assert (out / "figure.png").read_bytes().startswith(b"\x89PNG")
    assert "fitted to the earlier steps" in (out / "methods.txt").read_text(encoding="utf-8")
    recorded = json.loads((out / "manifest.json").read_text())["inputs"][-1]
    assert recorded["sha256"] == hashlib.sha256(saved.read_bytes()).hexdigest()
    assert recorded["path"] == "../faces.json"
    assert replay(out).reproduced


def test_inputs_are_found_by_hash_and_a_changed_one_is_refused(study, tmp_path):
    moved = study.rename(tmp_path / "moved")
    assert replay(moved).reproduced
    shutil.copytree(moved / "books", tmp_path / "kept")
    book(9).save(moved / "books" / "1.json")
    with pytest.raises(InputError, match=r"1\.json has changed"):
        replay(moved)
    assert replay(moved, inputs=[tmp_path / "kept"]).reproduced


def test_other_results_are_reported_by_the_command(study, cli):
    manifest = study / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"seed": 5', '"seed": 6'))
    done = cli("experiment", "replay", manifest, "--json")
    assert done.returncode == 3
    assert "Not reproduced" in done.stderr
    assert json.loads(done.stdout)["options"]["seed"] == 6


def test_settings_are_replayed_or_asked_for(sample, tmp_path):
    manifest = tmp_path / "manifest.json"
    settings = Settings(reader=FittedReader.load(states="emotion"), scene_words=200)
    manifest.write_text(experiment_json(endings(sample, settings, other_sizes=()), tmp_path))
    with pytest.raises(InputError, match="does not record the reader"):
        replay(manifest)
    assert replay(manifest, Settings(reader=settings.reader)).reproduced


def test_a_manifest_never_says_where_text_is_sent(study, sample):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        manifest = study / "manifest.json"
        recorded = experiment_json(endings(book(0), Settings(endpoint=address)), study)
        assert address not in recorded
        manifest.write_text(recorded)
        with pytest.raises(InputError, match="does not record the endpoint"):
            replay(manifest)

        saved = json.loads(experiment_json(endings(sample, other_sizes=()), study))
        manifest.write_text(json.dumps(saved | {"settings": {"endpoint": address, "timeout": 1}}))
        assert replay(manifest).reproduced
        with pytest.raises(BlockingIOError):
            server.accept()


def test_saving_never_replaces_the_users_own_files(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(InputError, match="not from an experiment"):
        save_experiment(endings(book(0)), tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["table.csv"]


def test_a_manifest_in_format_1_still_replays():
    recorded = json.loads((STORED / "manifest.json").read_text())["results"]
    effects = replay(STORED).experiment.results["effect"]
    assert effects.tolist() == pytest.approx([row["effect"] for row in recorded])
