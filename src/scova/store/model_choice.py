"""Which larger model is turned on for this index? `meaning.json` names it, and its file lies beside that."""

import contextlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from scova.errors import StorageError
from scova.store.manifest import SOURCES_NAME
from scova.store.replacing import replace_file

CHOICE_NAME = "meaning.json"
MODEL_PREFIX = "meaning-model-"
VECTORS_LOCK_NAME = "meaning.lock"
CACHE_PREFIX = "vectors-by-text-"


@dataclass(frozen=True)
class ModelChoice:
    # Its name at the model hub, or the folder that it was read from.
    name: str
    # Stands for its content, so that vectors outlast a repair of its file, and no other model's are mistaken for them.
    digest: str


def model_path(index: Path, digest: str) -> Path:
    return index / f"{MODEL_PREFIX}{digest}"


def read_choice(index: Path) -> ModelChoice | None:
    try:
        return ModelChoice(**json.loads((index / CHOICE_NAME).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError) as error:
        raise StorageError(f"cannot read {index / CHOICE_NAME} ({error}); run `scova meaning on` again") from error


def write_choice(index: Path, choice: ModelChoice | None) -> None:
    """Also deletes what is kept for any other model. Use it only inside `exclusive`."""
    if choice:
        replace_file(index / CHOICE_NAME, json.dumps(asdict(choice)).encode())
    else:
        (index / CHOICE_NAME).unlink(missing_ok=True)
    for path in [*index.glob(f"{MODEL_PREFIX}*"), *index.glob(f"{SOURCES_NAME}/*/{CACHE_PREFIX}*")]:
        if not (choice and choice.digest in path.name):
            with contextlib.suppress(OSError):  # Windows keeps a file that a search has open.
                path.unlink()
