"""Does a model give the vectors that its makers meant, and is one that cannot be run refused by name?"""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scova.meaning.encoder import Encoder
from scova.meaning.folders import read_model
from scova.meaning.hub import fetch
from scova.meaning.model import ModelError

TEXTS = [
    "how do I back up my database",
    "pg_dump writes a file of SQL commands, which make the database again as it was at the time of the dump.",
    "Crème brûlée, 東京 and [SEP] are text; so is \ud800.",
    "Steep green tea for two minutes in water that has cooled a little. " * 15,
    "",
]


def load(folder, name="own"):
    return Encoder(read_model(folder, name))


def rewrite(file, **changes):
    settings = json.loads(file.read_text())
    file.unlink()
    file.write_text(json.dumps(settings | changes))


@pytest.fixture(scope="module")
def encoder(minilm):
    return load(minilm)


def test_the_converted_weights_agree_with_an_independent_export(encoder):
    export = fetch("Xenova/all-MiniLM-L6-v2")
    assert not (export / "model.safetensors").exists()
    reference = load(export)
    for text in TEXTS:
        assert encoder.passage(text) @ reference.passage(text) > 0.98, text


def test_a_vector_does_not_depend_on_what_else_is_read(encoder):
    alone = [encoder.passage(text) for text in TEXTS]
    with ThreadPoolExecutor(4) as threads:
        assert np.array_equal(list(threads.map(encoder.passage, TEXTS[::-1] * 2)), alone[::-1] * 2)


def test_length_pooling_and_prompts_are_the_models_own(own_model, encoder):
    rewrite(own_model / "sentence_bert_config.json", max_seq_length=7)
    rewrite(own_model / "config_sentence_transformers.json", prompts={"query": "find: ", "document": "text: "})
    own = load(own_model)
    assert np.array_equal(own.query("one two three four five"), encoder.query("find: one two three"))
    assert np.array_equal(own.passage("one"), encoder.passage("text: one"))
    rewrite(own_model / "1_Pooling/config.json", pooling_mode_mean_tokens=False, pooling_mode_cls_token=True)
    assert load(own_model).passage("one") @ own.passage("one") < 0.9


def test_e5_gets_the_prompts_that_its_files_do_not_state(minilm):
    recipe = read_model(minilm, "intfloat/e5-small-v2").recipe
    assert (recipe.query_prompt, recipe.passage_prompt) == ("query: ", "passage: ")


@pytest.mark.parametrize(
    ("file", "changes", "message"),
    [
        ("config.json", {"model_type": "mpnet"}, "model_type is mpnet"),
        ("config.json", {"hidden_act": "relu"}, "hidden_act is relu"),
        ("config.json", {"architectures": ["BertForSequenceClassification"]}, "BertForSequenceClassification"),
        ("config.json", {"num_hidden_layers": 7}, "incomplete or damaged"),
        ("1_Pooling/config.json", {"pooling_mode_lasttoken": True}, "lasttoken"),
    ],
)
def test_what_cannot_be_run_is_named(own_model, file, changes, message):
    rewrite(own_model / file, **changes)
    with pytest.raises(ModelError, match=message):
        load(own_model)


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json", "modules.json"])
def test_a_file_that_is_cut_short_is_refused(own_model, file):
    with (own_model / file).open("rb") as whole:
        start = whole.read(100)
    (own_model / file).unlink()
    (own_model / file).write_bytes(start)
    with pytest.raises(ModelError):
        load(own_model)
