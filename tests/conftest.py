import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUSPENSE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `inputs/` and `data/`, which are not part of the repository."""
    folder = Path(os.environ.get("SUSPENSE_SHARED", ROOT.parent / "shared"))
    if not (folder / "data").is_dir():
        pytest.skip("set SUSPENSE_SHARED to the folder that holds the evaluation data")
    return folder


@pytest.fixture(scope="session")
def sample():
    return ROOT / "examples" / "the-night-ferry.md"


@pytest.fixture(scope="session")
def cli():
    """Run the command in a process of its own, as a user would."""

    def run(*args, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "suspense", *map(str, args)],
            env={**os.environ, "PYTHONPATH": str(ROOT), "COLUMNS": "100", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=900,
            **options,
        )

    return run
