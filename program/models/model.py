"""A llama.cpp model's weights and vocabulary, through the C interface."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import llama_cpp as c

from sorgu.database.stamps import file_stamp
from sorgu.models.chat_template import ChatTemplate
from sorgu.models.facts import ModelFacts
from sorgu.models.failures import ModelFailedError

_TEXT_BYTES = 512  # for one token, or one value of the metadata


class Model:
    def __init__(self, path: Path) -> None:
        self.handle = _open(path, weights=True)
        weakref.finalize(self, c.llama_model_free, self.handle).atexit = False
        self.name = path.name
        self.stamp = str(path.resolve()), file_stamp(path, ""), c.__version__
        # A recurrent layer has one state for all that it has read, and cannot forget a part.
        self.can_rewind = not (
            c.llama_model_is_hybrid(self.handle) or c.llama_model_is_recurrent(self.handle)
        )
        self._vocabulary = c.llama_model_get_vocab(self.handle)
        self.size = c.llama_vocab_n_tokens(self._vocabulary)
        self.piece = cache(self._piece)
        self._template = self._chat_template()
        self.empty_thought: list[int] = []
        if len(self.tokenize("<think>", special=True)) == 1:
            self.empty_thought = self.tokenize("<think>\n\n</think>\n\n", special=True)

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        out = (c.llama_token * (len(data) + 2))()
        count = c.llama_tokenize(self._vocabulary, data, len(data), out, len(out), False, special)
        return list(out[:count])

    def chat(self, messages: Sequence[tuple[str, str]]) -> list[int]:
        """Tokenise (role, text) pairs. A control token spelt out in a text stays text."""
        tokens = []
        for piece in self._template.pieces(messages):
            tokens += self.tokenize(piece.text, special=piece.is_markup)
        return tokens

    def is_end(self, token: int) -> bool:
        return c.llama_vocab_is_eog(self._vocabulary, token)

    def _chat_template(self) -> ChatTemplate:
        source = c.llama_model_chat_template(self.handle, None)
        if not source:
            raise ModelFailedError(
                f"{self.name} has no chat template: use an instruction-tuned model.", "model_file"
            )
        first, last = c.llama_vocab_bos(self._vocabulary), c.llama_vocab_eos(self._vocabulary)
        return ChatTemplate(
            source.decode(),
            first_token=self._piece(first, special=True).decode() if first >= 0 else "",
            last_token=self._piece(last, special=True).decode(),
        )

    def _piece(self, token: int, special: bool = False) -> bytes:
        out = ctypes.create_string_buffer(_TEXT_BYTES)
        length = c.llama_token_to_piece(self._vocabulary, token, out, len(out), 0, special)
        return out.raw[:length]


def file_facts(path: Path) -> ModelFacts:
    """What the header of a GGUF file says."""
    handle = _open(path, weights=False)
    try:
        architecture = _metadata(handle, "general.architecture")
        window = _metadata(handle, f"{architecture}.context_length")
        return ModelFacts(
            parameters=c.llama_model_n_params(handle),
            window=int(window) if window else None,
            self_hosted=True,
        )
    finally:
        c.llama_model_free(handle)


def _open(path: Path, *, weights: bool) -> c.llama_model_p:
    c.llama_backend_init()
    options = c.llama_model_default_params()
    options.vocab_only = not weights
    options.load_mode = c.LLAMA_LOAD_MODE_NONE  # mapped, repacked weights are held twice
    handle = c.llama_model_load_from_file(os.fsencode(path), options)
    if not handle:
        raise ModelFailedError(f"{path} is not a GGUF model that llama.cpp can load.", "model_file")
    return handle


def _metadata(handle: c.llama_model_p, key: str) -> str:
    out = ctypes.create_string_buffer(_TEXT_BYTES)
    c.llama_model_meta_val_str(handle, key.encode(), out, len(out))
    return out.value.decode()
