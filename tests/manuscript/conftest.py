import pytest

from suspense import Story, analyze, build_norms
from tests.manuscript import toys


@pytest.fixture(scope="session")
def norms():
    return build_norms(toys.shelf(), toys.SETTINGS, genres=["Quiet"] * 3 + ["thriller/chase"] * 3)


@pytest.fixture(scope="session")
def ferry(sample):
    return Story.from_file(sample)


@pytest.fixture(scope="session")
def ferry_analysis(ferry):
    return analyze(ferry)
