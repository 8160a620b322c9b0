"""Which of the functions that a crawl gives to its workers go to the cluster? Each has a sender with its arguments."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from scova.cluster.steps import documents, models, segments
from scova.cluster.steps.sender import Sender
from scova.cluster.worker.outpost import Bench
from scova.indexing.building import learn_templates, write_body, write_weights
from scova.indexing.converting import Conversion
from scova.indexing.model_vectors import encode
from scova.indexing.reading import read_batch
from scova.pages.documents.ocr import recognise
from scova.sources.policy.notices import compare_all
from scova.sources.web.copies import have_same_content


async def _as_it_is(function: Callable[..., object], sender: Sender, *arguments: object) -> object:
    """For a function that reads and writes no file."""
    return await sender.perform(_call, function, *arguments)


def _call(bench: Bench, function: Callable[..., object], *arguments: object) -> object:
    return function(*arguments)


STEPS: dict[object, Callable[..., Awaitable[Any]]] = {
    Conversion.of_group: documents.send_group,
    Conversion.of_share: documents.send_share,
    read_batch: segments.send_batch,
    write_body: segments.send_body,
    learn_templates: segments.send_samples,
    write_weights: segments.send_weights,
    recognise: models.send_scan,
    encode: models.send_texts,
    **{function: partial(_as_it_is, function) for function in (compare_all, have_same_content, repr)},
}
