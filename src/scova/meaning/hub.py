"""Where are a model's files? This is the only module that may download, and it sends nothing but a model's name."""

import os
import sys
from pathlib import Path

from scova.meaning.folders import EXPORTS, WEIGHTS, unconvertible
from scova.meaning.model import ModelError

_SETTINGS = ["config*.json", "modules.json", "sentence_bert_config.json", "tokenizer*.json", "*Pooling/config.json"]


def fetch(name: str) -> Path:
    """The folder of a model in the hub's cache. The hub is asked only if the cache lacks the model."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True  # The calling program may have loaded it before.
    if not (sys.stderr and sys.stderr.isatty()):
        disable_progress_bars()
    try:
        return _cached(name) or _downloaded(name)
    except Exception as error:  # The hub's client lets through the errors of whichever HTTP library it uses.
        reason = next(filter(None, str(error).splitlines()), type(error).__name__)
        raise ModelError(
            f"the model {name} is no folder here, and could not be fetched from the model hub: {reason}\n"
            "Check the name and the network, or copy the model to this machine and give its folder."
        ) from error


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(tokenizer := try_to_load_from_cache(name, "tokenizer.json"), str):
        return None
    folder = Path(tokenizer).parent
    # The weights are fetched last, so the rest is there too.
    return folder if any((folder / file).is_file() for file in _usable_weights(folder)) else None


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    folder = Path(snapshot_download(name, allow_patterns=_SETTINGS))
    for file in _usable_weights(folder):
        folder = Path(snapshot_download(name, allow_patterns=[file]))
        if (folder / file).is_file():
            break
    return folder


def _usable_weights(folder: Path) -> tuple[str, ...]:
    return EXPORTS if unconvertible(folder) else (WEIGHTS, *EXPORTS)
