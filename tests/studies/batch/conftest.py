import pandas as pd
import pytest

import suspense


@pytest.fixture(scope="session")
def passages(sample):
    """Twelve short texts of real prose."""
    return [scene.text for scene in suspense.Story.from_file(sample).recut(40).scenes[:12]]


@pytest.fixture(scope="session")
def rows(passages):
    return [{"id": f"s{n}", "system": "ab"[n % 2], "text": t} for n, t in enumerate(passages)]


@pytest.fixture(scope="session")
def local(rows, tmp_path_factory):
    return suspense.batch(rows, tmp_path_factory.mktemp("local"), scene_words=20, window_words=10)


@pytest.fixture(scope="session")
def same_tables():
    def check(first, second):
        for name in ("stories", "chapters", "scenes"):
            tables = (pd.read_parquet(folder / f"{name}.parquet") for folder in (first, second))
            pd.testing.assert_frame_equal(*tables, check_exact=True)

    return check
