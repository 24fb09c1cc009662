"""A tiny checkpoint in SmolLM3's layout, with random weights, converted and loaded."""

import json
import os

import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from sorgu import SorguError
from sorgu.models.model import Model
from sorgu.models.weights import locate
from tests.program.models.tiny_models import CHATML, HEADS, SPECIAL, WIDTH


@pytest.fixture
def checkpoint(tmp_path):
    folder = tmp_path / "checkpoint"
    folder.mkdir()
    tokens = [*gguf.vocab.bytes_to_unicode().values(), "ab"]
    added = [
        {"id": number, "content": text, "special": "think" not in text}
        for number, text in enumerate(SPECIAL, len(tokens))
    ]
    tokenizer = {
        "model": {"vocab": {text: n for n, text in enumerate(tokens)}, "merges": ["a b"]},
        "added_tokens": added,
        "pre_tokenizer": {"pretokenizers": [{"type": "Split"}, {"type": "ByteLevel"}]},
    }
    config = {
        "model_type": "smollm3",
        "vocab_size": len(tokens) + len(added),
        "max_position_embeddings": 512,
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": HEADS,
        "num_key_value_heads": HEADS,
        "rms_norm_eps": 1e-6,
        "rope_theta": 10_000.0,
    }
    ends = {"bos_token": None, "eos_token": "<|im_end|>"}
    for name, data in {"config": config, "tokenizer": tokenizer, "tokenizer_config": ends}.items():
        (folder / f"{name}.json").write_text(json.dumps(data))
    (folder / "chat_template.jinja").write_text(CHATML)

    shapes = {"embed_tokens": (config["vocab_size"], WIDTH), "norm": (WIDTH,)}
    shapes |= {f"layers.0.self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {f"layers.0.mlp.{name}_proj": (WIDTH, WIDTH) for name in ("gate", "up", "down")}
    shapes |= {f"layers.0.{name}_layernorm": (WIDTH,) for name in ("input", "post_attention")}
    chance = np.random.default_rng(0)
    tensors = {f"model.{name}.weight": chance.random(shape) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    return folder


def test_added_tokens_and_a_template_in_its_own_file_are_kept(checkpoint):
    model = Model(locate(str(checkpoint)))
    prompt = model.chat([("user", "ab")])
    assert b"".join(map(model.piece, prompt)) == b"user\nab\nassistant\n"
    assert sum(map(model.is_end, prompt)) == 1
    assert b"".join(map(model.piece, model.empty_thought)) == b"<think>\n\n</think>\n\n"


def test_another_architecture_is_refused(checkpoint):
    (checkpoint / "config.json").write_text('{"model_type": "qwen3"}')
    with pytest.raises(SorguError, match="Only SmolLM"):
        locate(str(checkpoint))


def test_a_folder_is_converted_again_only_when_its_files_change(checkpoint):
    target = locate(str(checkpoint))
    first, written = target.read_bytes(), target.stat().st_mtime_ns
    assert locate(str(checkpoint)).stat().st_mtime_ns == written
    file = checkpoint / "model.safetensors"
    save_file({name: tensor / 2 for name, tensor in load_file(file).items()}, file)
    os.utime(file, ns=(written + 1, written + 1))
    assert locate(str(checkpoint)).read_bytes() != first


def test_a_config_that_transformers_5_saved_is_read(checkpoint):
    file = checkpoint / "config.json"
    config = json.loads(file.read_bytes())
    del config["rope_theta"]
    file.write_text(json.dumps(config | {"rope_parameters": {"rope_theta": 500.0}}))
    fields = gguf.GGUFReader(locate(str(checkpoint))).fields
    assert fields["smollm3.rope.freq_base"].contents() == 500


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("model.safetensors", None, "no safetensors"),
        ("model.safetensors", "cut short", "could not be converted"),
        ("config.json", '{"model_type": "smollm3"}', "lacks 'vocab_size'"),
        ("tokenizer.json", "{", "not valid JSON"),
    ],
)
def test_a_damaged_checkpoint_is_one_sentence(checkpoint, name, text, cause):
    (checkpoint / name).unlink()
    if text:
        (checkpoint / name).write_text(text)
    with pytest.raises(SorguError, match=cause) as caught:
        locate(str(checkpoint))
    assert caught.value.code == "model_file"
