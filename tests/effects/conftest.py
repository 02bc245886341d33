from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from suspense import Story, analyze
from suspense.effects.importing import import_catalogue
from suspense.studies.batch import Entry, write_run

SHELF = {
    "Ash": "dread|irony|slow burn",
    "Birch": "dread|irony|farce",
    "Cedar": "dread|slow burn|plot twist|chase",
    "Dogwood": "farce|chase",
    "Elm": "dread",
    "Fir": "plot twist|wonder",
}


@pytest.fixture(scope="session")
def ferry(sample):
    return analyze(Story.from_file(sample))


@pytest.fixture
def shelf():
    table = pd.DataFrame({"title": list(SHELF), "tags": list(SHELF.values())})
    return import_catalogue(table.assign(sales=[5, 1, 2, 900, 30, 4]))


@pytest.fixture(scope="session")
def plant(ferry):
    """The sample with some columns of its scenes replaced, by one value or one for each scene."""

    def planted(title="", **columns):
        return replace(ferry, title=title, scenes=ferry.scenes.assign(**columns))

    return planted


@pytest.fixture(scope="session")
def families(ferry, plant, tmp_path_factory):
    """A run of 200 stories: the even ids are funny and the odd are eerie, each in its own way."""

    def analyse(entry):
        random = np.random.default_rng(entry.content)
        effects = ferry.effects.add_prefix("effect_")
        effects = (effects * random.lognormal(0, 0.4, effects.shape[1])).clip(upper=0.99)
        own = [["effect_humour", "effect_banter"], ["effect_eeriness", "effect_horror"]]
        effects[own[entry.content % 2]] = 0.7
        return plant(f"Story {entry.id}", **effects)

    entries = [
        Entry(str(n), n, str(n), columns={"genres": ["Drama", "ab"[n % 2]], "sales": n})
        for n in range(200)
    ]
    return write_run(entries, tmp_path_factory.mktemp("families") / "run", analyse, settings={})
