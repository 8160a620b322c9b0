"""Which model does the user mean?"""

import os
from pathlib import Path

from scova.meaning.model import ModelError

ENGLISH, MULTILINGUAL = "english", "multilingual"
_PUBLISHER = "sentence-transformers"
_SHORT_NAMES = {ENGLISH: "all-MiniLM-L6-v2", MULTILINGUAL: "paraphrase-multilingual-MiniLM-L12-v2"}


def full_name(typed: str) -> str:
    """The absolute path of a folder, or else a name at the model hub. What looks like a path is never sent there."""
    typed = typed.strip()
    if short := _SHORT_NAMES.get(typed.lower()):
        return f"{_PUBLISHER}/{short}"
    path = Path(os.path.expanduser(typed))
    if typed and os.path.isdir(path):
        return os.path.abspath(path)
    is_local = path.anchor or typed[:1] in ".~" or "\\" in typed or os.path.exists(path.parts[0])
    if is_local or len(path.parts) > 2:
        raise ModelError(f"there is no folder {typed}; give the folder that holds the model, or its name at the hub")
    return typed if "/" in typed else f"{_PUBLISHER}/{typed}"
