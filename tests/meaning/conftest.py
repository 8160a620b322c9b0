"""The real models, from the model hub or its cache."""

import os
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="session", autouse=True)
def extra():
    if not all(map(find_spec, ("huggingface_hub", "onnx", "onnxruntime"))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the extra `meaning` is not installed")


@pytest.fixture(scope="session")
def minilm(extra):
    from scova.meaning.hub import fetch
    from scova.meaning.names import full_name

    return fetch(full_name("english"))


@pytest.fixture
def own_model(minilm, tmp_path):
    """A folder with the default model, whose files a test may replace."""
    folder = tmp_path / "own-model"
    for file in filter(os.path.isfile, minilm.rglob("*")):
        link = folder / file.relative_to(minilm)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(file.resolve())
    return folder
