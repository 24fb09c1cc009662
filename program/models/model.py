"""A llama.cpp model's weights and vocabulary, through the C interface."""

import ctypes
import os
import re
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import llama_cpp as c
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from sorgu.database.stamps import file_stamp
from sorgu.errors import ModelError


class Model:
    def __init__(self, path: Path) -> None:
        c.llama_backend_init()
        loading = c.llama_model_default_params()
        loading.load_mode = c.LLAMA_LOAD_MODE_NONE  # mapped, repacked weights are held twice
        if not (handle := c.llama_model_load_from_file(os.fsencode(path), loading)):
            raise ModelError(f"{path} is not a GGUF model that llama.cpp can load.")
        weakref.finalize(self, c.llama_model_free, handle).atexit = False
        if not (template := c.llama_model_chat_template(handle, None)):
            raise ModelError(f"{path.name} has no chat template: use an instruction-tuned model.")
        self.handle, self.name = handle, path.name
        self.stamp = str(path.resolve()), file_stamp(path, ""), c.__version__
        self._vocabulary = c.llama_model_get_vocab(handle)
        self.size = c.llama_vocab_n_tokens(self._vocabulary)
        self.piece = cache(self._piece)
        first, last = c.llama_vocab_bos(self._vocabulary), c.llama_vocab_eos(self._vocabulary)
        self._format = Jinja2ChatFormatter(
            template.decode(),
            eos_token=self._piece(last, special=True).decode(),
            bos_token=self._piece(first, special=True).decode() if first >= 0 else "",
        )

    def tokenize(self, text: str, *, special: bool = False) -> list[int]:
        data = text.encode(errors="replace")
        out = (c.llama_token * (len(data) + 2))()
        count = c.llama_tokenize(self._vocabulary, data, len(data), out, len(out), False, special)
        return list(out[:count])

    def chat(self, messages: Sequence[tuple[str, str]]) -> list[int]:
        """Tokenise (role, text) pairs. A control token spelt out in a text stays text."""
        slots = [{"role": role, "content": f"\0{n}\0"} for n, (role, _) in enumerate(messages)]
        parts = re.split("\0(\\d+)\0", self._format(messages=slots).prompt)  # type: ignore[arg-type]
        tokens = []
        for position, part in enumerate(parts):
            is_slot = position % 2
            tokens += self.tokenize(
                messages[int(part)][1] if is_slot else part, special=not is_slot
            )
        return tokens

    def is_end(self, token: int) -> bool:
        return c.llama_vocab_is_eog(self._vocabulary, token)

    def _piece(self, token: int, special: bool = False) -> bytes:
        out = ctypes.create_string_buffer(512)
        length = c.llama_token_to_piece(self._vocabulary, token, out, len(out), 0, special)
        return out.raw[:length]
