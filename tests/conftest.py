import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data, for tests marked `reference`."""
    if "PHONOSWEEP_DATA" not in os.environ:
        pytest.fail("set PHONOSWEEP_DATA to the folder of public data")
    return Path(os.environ["PHONOSWEEP_DATA"]).resolve()


@pytest.fixture
def study(tmp_path, monkeypatch):
    from studies import Study

    monkeypatch.chdir(tmp_path)
    return Study(tmp_path)
