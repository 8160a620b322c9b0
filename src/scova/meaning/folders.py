"""How is a model read from a folder in the layout of sentence-transformers?"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from scova.meaning.model import Model, ModelError, Recipe

WEIGHTS = "model.safetensors"
EXPORTS = ("onnx/model.onnx", "model.onnx")

_POOLINGS = {"mean_tokens": "mean", "mean_sqrt_len_tokens": "mean", "cls_token": "cls", "max_tokens": "max"}
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")
_BERT = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
_MAX_PIECES = 512
# The E5 models need these prompts, but say so only in their manual.
_E5 = re.compile(r"(?<![a-z0-9])e5[-_](small|base|large)", re.IGNORECASE)
_E5_PROMPTS = {"query": "query: ", "passage": "passage: "}


def read_model(folder: Path, name: str) -> Model:
    """`name` is what the user calls the model."""
    try:
        return _read(folder, name)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, SafetensorError) as error:
        raise ModelError(f"the model {name} is incomplete or damaged: {error}") from error


def unconvertible(folder: Path) -> str | None:
    """Why Scova cannot make a graph from this model's weights, if so."""
    config = _settings(folder / "config.json")
    for key, wanted in _BERT.items():
        if (found := config.get(key, wanted)) != wanted:
            return f"its {key} is {found}, not {wanted}"
    return None


def _read(folder: Path, name: str) -> Model:
    config = _settings(folder / "config.json")
    for architecture in config.get("architectures") or ():
        if architecture.endswith("Classification"):
            raise ModelError(f"the model {name} is a {architecture}, which gives no vectors; choose another")
    recipe = _recipe(folder, name, config)
    others = sorted([*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")])
    export = next(filter(Path.is_file, [*(folder / usual for usual in EXPORTS), *others]), None)
    obstacle = unconvertible(folder)
    if obstacle and not export:
        raise ModelError(f"Scova cannot run the model {name}: {obstacle}; choose a BERT model, or an ONNX export")
    if not (export or (folder / WEIGHTS).is_file()):
        raise ModelError(f"the model {name} has neither {WEIGHTS} nor an ONNX file")
    tokenizer = np.fromfile(folder / "tokenizer.json", np.uint8)
    if export and (obstacle or not (folder / WEIGHTS).is_file()):
        return Model(recipe, tokenizer, np.fromfile(export, np.uint8))
    from scova.meaning.bert import convert

    graph, pieces, scales = convert(json.loads((folder / "config.json").read_bytes()), folder / WEIGHTS)
    return Model(recipe, tokenizer, np.frombuffer(graph, np.uint8), pieces, scales)


def _recipe(folder: Path, name: str, config: dict[str, Any]) -> Recipe:
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in _settings(folder / "modules.json")}
    if unknown := [module for module in modules if module not in _KNOWN_MODULES]:
        raise ModelError(f"Scova cannot run the model {name}: it has a {unknown[0]} module; choose another")
    reading = _settings(folder / "sentence_bert_config.json")
    lengths = (
        reading.get("max_seq_length"),
        _settings(folder / "tokenizer_config.json").get("model_max_length"),
        config.get("max_position_embeddings"),
    )
    prompts = _settings(folder / "config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()) and _E5.search(f"{name} {config.get('_name_or_path')}"):
        prompts = _E5_PROMPTS
    return Recipe(
        pooling=_pooling(_settings(folder / modules.get("Pooling", "1_Pooling") / "config.json"), name),
        max_pieces=int(min([_MAX_PIECES, *filter(None, lengths)])),
        lower_case=bool(reading.get("do_lower_case")),
        query_prompt=prompts.get("query", ""),
        passage_prompt=prompts.get("document") or prompts.get("passage") or "",
    )


def _pooling(settings: dict[str, Any], name: str) -> str:
    modes = [key.removeprefix("pooling_mode_") for key in settings if key.startswith("pooling_mode_") and settings[key]]
    mode = settings.get("pooling_mode") or " and ".join(modes) or "mean"
    if (pooling := _POOLINGS.get(mode, mode)) not in _POOLINGS.values():
        raise ModelError(f"Scova cannot run the model {name}: it pools by {mode}; choose another")
    return pooling


def _settings(path: Path) -> Any:
    """A file that is left out sets nothing."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
