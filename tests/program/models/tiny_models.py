"""GGUF files with random weights. They write nonsense, but llama.cpp runs them as real ones."""

import gguf
import numpy as np

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{{ '<|im_start|>assistant\\n' }}"
)
SPECIAL = ["<|im_start|>", "<|im_end|>", "<think>", "</think>"]
WIDTH, HEADS = 32, 2
ATTENTION = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (WIDTH, WIDTH))
FEED_FORWARD = dict.fromkeys(["ffn_gate", "ffn_up", "ffn_down"], (WIDTH, WIDTH))
NORMS = dict.fromkeys(["attn_norm", "ffn_norm"], (WIDTH,))
HEAD_NORMS = dict.fromkeys(["attn_q_norm", "attn_k_norm"], (WIDTH // HEADS,))
CONVOLUTION = {
    "shortconv.conv": (WIDTH, 3),
    "shortconv.in_proj": (3 * WIDTH, WIDTH),
    "shortconv.out_proj": (WIDTH, WIDTH),
}


def tiny_model(path, *, hybrid=False, template=CHATML, window=4096, always=None):
    """A Llama, or an LFM2 whose first layer is recurrent. It likes the token `always` best."""
    writer = gguf.GGUFWriter(path, "lfm2" if hybrid else "llama")
    tokens = [*gguf.vocab.bytes_to_unicode().values(), "ab", *SPECIAL]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("default")
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in SPECIAL else 1 for token in tokens])
    writer.add_token_merges(["a b"])
    writer.add_bos_token_id(tokens.index("<|im_start|>"))
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_chat_template(template)
    writer.add_context_length(window)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(2)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv([0, HEADS] if hybrid else HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    if hybrid:
        writer.add_shortconv_l_cache(3)

    layers = [CONVOLUTION, ATTENTION | HEAD_NORMS] if hybrid else [ATTENTION, ATTENTION]
    shapes = {"token_embd": (len(tokens), WIDTH), "output": (len(tokens), WIDTH)}
    shapes["token_embd_norm" if hybrid else "output_norm"] = (WIDTH,)
    for number, layer in enumerate(layers):
        for name, shape in (layer | FEED_FORWARD | NORMS).items():
            shapes[f"blk.{number}.{name}"] = shape
    chance = np.random.default_rng(0)
    tensors = {
        name: np.ones(shape) if "norm" in name else chance.normal(0, 0.3, shape)
        for name, shape in shapes.items()
    }
    tensors["output"][-len(SPECIAL) :] = 0  # so that a reply never ends by chance
    if always:
        tensors["token_embd"][:, 0] = tensors["output"][tokens.index(always), 0] = 100
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(path)
