"""Fixtures that every area's tests use."""

import os
import signal

import pytest
from hypothesis import settings
from support.site import Site

os.environ.pop("SCOVA_INDEX", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A background job starts with SIGINT ignored, which the commands that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture(scope="module")
def module_site(tmp_path_factory):
    """One site for a whole test file, since each crawl starts a worker process."""
    return Site(tmp_path_factory.mktemp("site"))
