"""How does a model that the user names become the one file that an index keeps?"""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from scova.columns.files import write_columns
from scova.meaning.encoder import Encoder
from scova.meaning.folders import read_model
from scova.meaning.hub import fetch
from scova.meaning.model import Model, ModelError

# No question has anything to do with any answer.
_QUESTIONS = ("when does the library open", "reset a lost password", "symptoms of measles", "price of copper wire")
_ANSWERS = (
    "Knead the dough for ten minutes, and leave it to rise in a warm place.",
    "The glacier has drawn back by two kilometres since it was first measured.",
    "A player who is offside gives the other team a free kick.",
    "The second movement is a slow dance for oboe and strings.",
)


def install(name: str, path: Path) -> str:
    """Write the model of this `full_name`, once it has proved to run. Gives a digest of its content."""
    model = read_model(Path(name) if Path(name).is_absolute() else fetch(name), name)
    encoder = Encoder(model)
    longest = encoder.passage("a " * model.recipe.max_pieces)
    cosines = np.array([*map(encoder.query, _QUESTIONS)]) @ np.array([*map(encoder.passage, _ANSWERS)]).T
    if not (unrelated := float(cosines.mean())) < 0.99:
        raise ModelError(f"the model {name} is damaged: it cannot tell one text from another")
    write_columns(path, replace(model, dimensions=len(longest), unrelated=max(unrelated, 0)))
    return _digest(model)


def _digest(model: Model) -> str:
    digest = hashlib.sha256(repr(model.recipe).encode())
    for array in (model.tokenizer, model.graph, model.pieces, model.piece_scales):
        if array is not None:
            digest.update(array.data)
    return digest.hexdigest()[:16]
