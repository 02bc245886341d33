import numpy as np
import pytest

from suspense import compare
from tests.studies.made_up import command, made_up_run, story  # noqa: F401

HOSTILE = "=1|<img src=x onerror=alert(1)>\x1b[31m*"


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def contest(tmp_path_factory):
    """Twelve prompts. Suspense rises with the share of shock, and is greatest at 0.5."""
    random, stories = np.random.default_rng(0), []
    for prompt in range(12):
        level = random.uniform(0.05, 0.15)

        def add(system, lift, words=None, level=level, prompt=prompt, **more):
            shocks = level + lift + random.uniform(-0.02, 0.02, 5)
            words = words or int(random.integers(80, 130))
            stories.append(story(shocks, words=words, system=system, prompt_id=prompt, **more))

        add("Human", 0)
        add("twin", 0, flags=("truncated",) if prompt < 3 else ())
        add(HOSTILE, 0.1)
        add("long", 0.2, words=2000 + prompt)
        add("salad", 0.35, flags=("salad",) if prompt % 2 else ())
        if prompt < 3:
            add("rare", 0.3)
    stories.append(story(None, system="Human", prompt_id=99))
    stories.append(story([0.5] * 5, flags=("looping",), system="Human", prompt_id=98))
    return made_up_run(tmp_path_factory.mktemp("contest"), stories)


@pytest.fixture(scope="session")
def result(contest):
    return compare(contest, baseline="human")
