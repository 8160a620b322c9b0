"""What does an index keep of its larger model? One file, so that a search needs no hub, cache or other folder."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from scova.columns.files import map_columns
from scova.columns.types import Bytes, Floats, Ints
from scova.errors import ScovaError, StorageError, how_to_install

_PACKAGES = ("huggingface_hub", "onnx", "onnxruntime")


class ModelError(ScovaError):
    """The larger model cannot be fetched, read or run. Search goes on without it."""


@dataclass(frozen=True)
class Recipe:
    """How the model's makers say that a text is to be read."""

    # "mean", "cls" or "max": how the vectors of a text's pieces become one.
    pooling: str
    max_pieces: int
    lower_case: bool
    query_prompt: str
    passage_prompt: str


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    # The text of `tokenizer.json`, and an ONNX file.
    tokenizer: Bytes
    graph: Bytes
    # Further inputs of a graph that `bert` made. Any other graph has none.
    pieces: Ints | None = None
    piece_scales: Floats | None = None
    # These two are measured once it runs.
    dimensions: int = 0
    # The cosine of texts that have nothing in common: about 0 in some models, and 0.7 in others.
    unrelated: float = 0.0


def open_model(path: Path) -> Model:
    """An upgrade must not need the network, so this file does not go out of date with the derived ones."""
    require_extra()
    try:
        return map_columns(path, Model, any_layout=True)
    except (StorageError, OSError) as error:
        raise ModelError(f"the model file {path} is missing or damaged; run `scova meaning on` to mend it") from error


def require_extra() -> None:
    if not all(map(find_spec, _PACKAGES)):
        raise ModelError(f"the larger model needs the extra `meaning`; {how_to_install('meaning')}")
