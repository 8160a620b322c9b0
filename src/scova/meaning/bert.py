"""How do the weights of a BERT encoder become an ONNX graph, with a byte for each weight?

The graph reads one text at a time. So it needs no padding and no mask, and no text can change another's vector.
"""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from scova.columns.types import Floats, Ints

_RUNTIME = "com.microsoft"
# Older Intel and AMD processors add two products in 16 bits, which overflows if a weight uses its eighth bit.
_LARGEST_WEIGHT = 63
_BLOCK = 128
_IN_BYTES = 4
_WORDS = "embeddings.word_embeddings.weight"
_WORDS_AT_ONCE = 8192


def convert(config: dict[str, Any], weights: Path) -> tuple[bytes, Ints, Floats]:
    """The graph, and its inputs `pieces` and `piece_scales`: the vector of each piece of a word.

    Those are most of a multilingual model. As inputs they stay in a mapped file, which all processes share.
    """
    graph = _Graph(config, weights)
    states = graph.embeddings()
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}")
    return graph.finished(states), *graph.pieces()


def _quantised(rows: Floats, largest: int) -> tuple[Ints, Floats]:
    """Whole numbers up to `largest`, and what to multiply each row by."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, config: dict[str, Any], weights: Path) -> None:
        self._config = config
        self._file: Any = safe_open(weights, "numpy")
        names = self._file.keys()  # type: ignore[no-untyped-call]
        self._prefix = "" if _WORDS in names else "bert."
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def pieces(self) -> tuple[Ints, Floats]:
        table = self._file.get_slice(self._prefix + _WORDS)
        count = table.get_shape()[0]
        shares = [
            _quantised(table[start : min(start + _WORDS_AT_ONCE, count)].astype(np.float32), 127)
            for start in range(0, count, _WORDS_AT_ONCE)
        ]
        pieces, scales = map(np.concatenate, zip(*shares, strict=True))
        return pieces, scales[:, None]

    def embeddings(self) -> str:
        pieces = self._add("Cast", self._add("Gather", "pieces", "input_ids"), to=TensorProto.FLOAT)
        pieces = self._add("Mul", pieces, self._add("Gather", "piece_scales", "input_ids"))
        places = self._weight("embeddings.position_embeddings.weight")
        places += self._weight("embeddings.token_type_embeddings.weight")[0]
        length = self._add("Shape", "input_ids", start=1)
        used = self._add("Slice", self._constant(places), self._constant(np.zeros(1, np.int64)), length)
        return self._normalised_sum(pieces, used, "embeddings")

    def layer(self, states: str, name: str) -> str:
        asked = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heard = self._add("MultiHeadAttention", *asked, domain=_RUNTIME, num_heads=self._config["num_attention_heads"])
        heard = self._dense(heard, f"{name}.attention.output.dense")
        states = self._normalised_sum(heard, states, f"{name}.attention.output")
        wide = self._add("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_RUNTIME)
        return self._normalised_sum(self._dense_by_blocks(wide, f"{name}.output.dense"), states, f"{name}.output")

    def finished(self, states: str) -> bytes:
        width = self._config["hidden_size"]
        inputs = [
            helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "length"]),
            helper.make_tensor_value_info("pieces", TensorProto.INT8, ["count", width]),
            helper.make_tensor_value_info("piece_scales", TensorProto.FLOAT, ["count", 1]),
        ]
        output = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "length", width])
        graph = helper.make_graph(self._nodes, "bert", inputs, [output], self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8).SerializeToString()

    def _dense(self, states: str, name: str) -> str:
        rows, scales = _quantised(self._weight(f"{name}.weight"), _LARGEST_WEIGHT)
        weights, bias = self._constant(rows.T), self._constant(self._weight(f"{name}.bias"))
        return self._add("DynamicQuantizeMatMul", states, weights, self._constant(scales), "", bias, domain=_RUNTIME)

    def _dense_by_blocks(self, states: str, name: str) -> str:
        """Slower, but for states with a few huge numbers: each block of them is rounded on a scale of its own."""
        rows = self._weight(f"{name}.weight")
        height, width = rows.shape
        blocks, scales = _quantised(np.pad(rows, ((0, 0), (0, -width % _BLOCK))).reshape(-1, _BLOCK), 127)
        weights = self._constant((blocks.astype(np.int16) + 128).astype(np.uint8).reshape(height, -1, _BLOCK))
        bias = self._constant(self._weight(f"{name}.bias"))
        inputs = (states, weights, self._constant(scales.reshape(height, -1)), "", "", bias)
        form = {"K": width, "N": height, "bits": 8, "block_size": _BLOCK, "accuracy_level": _IN_BYTES}
        return self._add("MatMulNBits", *inputs, domain=_RUNTIME, **form)

    def _normalised_sum(self, left: str, right: str, name: str) -> str:
        scale, bias = (self._constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        epsilon = self._config.get("layer_norm_eps", 1e-12)
        return self._add("LayerNormalization", self._add("Add", left, right), scale, bias, epsilon=epsilon)

    def _weight(self, name: str) -> Floats:
        return self._file.get_tensor(self._prefix + name).astype(np.float32)

    def _constant(self, array: Ints | Floats) -> str:
        self._constants.append(numpy_helper.from_array(array, name := f"constant{len(self._constants)}"))
        return name

    def _add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [name := f"node{len(self._nodes)}"], **attributes))
        return name
