"""A tiny checkpoint in SmolLM3's layout, with random weights, converted and loaded."""

import json

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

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
