"""What does a text mean, as a vector of the larger model?"""

import os
import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from scova.columns.types import Floats
from scova.meaning.model import Model, ModelError, open_model

_POOLINGS = {
    "mean": lambda states: states.mean(0),
    "max": lambda states: states.max(0),
    "cls": lambda states: states[0],
}
# No piece is as long as this on average, so the rest of a text is past the model's length anyway.
_CHARACTERS_PER_PIECE = 20

_loading = threading.Lock()


class Encoder:
    """Gives unit vectors. It works on the calling thread alone, and many threads may call it at once."""

    def __init__(self, model: Model) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # The calling program may have loaded it before.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._recipe = model.recipe
        self._tables = {"pieces": model.pieces, "piece_scales": model.piece_scales}
        try:
            tokenizer = Tokenizer.from_str(model.tokenizer.tobytes().decode())
            tokenizer.padding, tokenizer.truncation = None, Truncation(model.recipe.max_pieces)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(model.graph.tobytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base of their own.
            raise ModelError(f"the model cannot be loaded: {error}") from error
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self.unrelated = model.unrelated

    def query(self, text: str) -> Floats:
        return self._vector(self._recipe.query_prompt + text)

    def passage(self, text: str) -> Floats:
        return self._vector(self._recipe.passage_prompt + text)

    def _vector(self, text: str) -> Floats:
        text = text[: self._recipe.max_pieces * _CHARACTERS_PER_PIECE].encode(errors="replace").decode()
        text = text.lower() if self._recipe.lower_case else text
        # A "[SEP]" that a page or a visitor wrote is text like any other.
        ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        inputs = known | self._tables
        try:
            states = self._session.run([self._output], {name: inputs[name] for name in self._inputs})[0][0]
        except Exception as error:
            raise ModelError(f"the model cannot be run: {error!r}") from error
        # Some exports do their own pooling.
        vector = states if states.ndim == 1 else _POOLINGS[self._recipe.pooling](states)
        return vector.astype(np.float32) / max(float(np.linalg.norm(vector)), 1e-9)


def encoder_of(path: Path) -> Encoder:
    """The encoder of a model's file, loaded once for all threads."""
    with _loading:
        return _load(path)


@lru_cache(2)
def _load(path: Path) -> Encoder:
    return Encoder(open_model(path))
