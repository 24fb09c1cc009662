"""Convert a SmolLM checkpoint to a 4-bit GGUF file."""

import ctypes
import json
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import gguf
import llama_cpp
import numpy as np
from gguf import TokenType
from safetensors import SafetensorError, safe_open

from sorgu.models.failures import ModelFailedError

# llama.cpp hard-codes each pre-tokenizer, and a wrong one would garble every prompt. These are its
# names, by a checkpoint's architecture and the steps of its pre-tokenizer.
_PRE_TOKENIZERS = {
    ("llama", "Digits", "ByteLevel"): "smollm",
    ("smollm3", "Split", "ByteLevel"): "llama-bpe",
}


def pre_tokenizer(checkpoint: Path) -> str:
    """llama.cpp's name for it. Raises for a checkpoint that cannot be converted."""
    splitter = _read(checkpoint, "tokenizer").get("pre_tokenizer") or {}
    steps = [step["type"] for step in splitter.get("pretokenizers", [])]
    kind = (_read(checkpoint, "config").get("model_type", ""), *steps)
    if kind not in _PRE_TOKENIZERS:
        raise ModelFailedError(
            "Only SmolLM checkpoints can be converted: name a GGUF file or repository instead.",
            "model_file",
        )
    return _PRE_TOKENIZERS[kind]


def convert(checkpoint: Path, target: Path) -> None:
    """Write `target` atomically from the safetensors files in the folder `checkpoint`."""
    if not any(checkpoint.glob("*.safetensors")):
        raise ModelFailedError(f"The checkpoint {checkpoint} has no safetensors.", "model_file")
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        full, small = Path(folder, "f16.gguf"), Path(folder, "q4.gguf")
        try:
            _write_unquantised(checkpoint, full)
        except KeyError as error:
            raise ModelFailedError(
                f"The checkpoint {checkpoint} lacks {error}.", "model_file"
            ) from None
        except (SafetensorError, OSError) as error:
            raise ModelFailedError(
                f"The checkpoint {checkpoint} could not be converted: {error}.", "model_file"
            ) from None
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
        if llama_cpp.llama_model_quantize(bytes(full), bytes(small), ctypes.byref(options)):
            raise ModelFailedError(
                f"The model could not be quantised: is {target.parent} full?", "model_file"
            )
        small.replace(target)


def _write_unquantised(checkpoint: Path, target: Path) -> None:
    config, tokenizer = _read(checkpoint, "config"), _read(checkpoint, "tokenizer")
    with closing(gguf.GGUFWriter(target, config["model_type"], use_temp_file=True)) as writer:
        _add_shape(writer, config)
        _add_vocabulary(writer, tokenizer, checkpoint)
        _add_tensors(writer, config, checkpoint)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _read(checkpoint: Path, name: str) -> dict[str, Any]:
    path = checkpoint / f"{name}.json"
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError:
        raise ModelFailedError(f"{path} is not valid JSON.", "model_file") from None


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    rope = config.get("rope_parameters") or config  # transformers 5 nests it
    writer.add_rope_freq_base(rope["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], checkpoint: Path) -> None:
    added = tokenizer["added_tokens"]
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in added}
    tokens = sorted(ids, key=ids.get)
    # A reply's text leaves control tokens out, and it must keep a mark such as <think>.
    types = {
        token["content"]: TokenType.CONTROL if token["special"] else TokenType.USER_DEFINED
        for token in added
    }
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(pre_tokenizer(checkpoint))
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, TokenType.NORMAL) for token in tokens])
    vocabulary = gguf.SpecialVocab(checkpoint, load_merges=True)
    vocabulary.add_special_token["bos"] = False  # the chat template writes its own
    vocabulary.add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, config: dict[str, Any], checkpoint: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for file in sorted(checkpoint.glob("*.safetensors")):
        with safe_open(file, "pt") as tensors:  # NumPy has no bfloat16
            for name in tensors.keys():  # noqa: SIM118
                weights = tensors.get_tensor(name).float().numpy()
                count = heads.get(name.split(".")[-2])
                if count:
                    # The checkpoint rotates the two halves of a head, llama.cpp adjacent pairs.
                    halves = weights.reshape(count, 2, -1, weights.shape[1])
                    weights = halves.swapaxes(1, 2).reshape(weights.shape)
                writer.add_tensor(
                    names.get_name(name, try_suffixes=(".weight",)) or name,
                    weights.astype(np.float16 if weights.ndim == 2 else np.float32),
                )
