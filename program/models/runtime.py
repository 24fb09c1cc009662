"""A llama.cpp model and its key-value cache, through the C interface.

llama-cpp-python's `Llama` class decodes one sequence and keeps one prefix; this needs several.
"""

import ctypes
import os
import re
import weakref
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import joblib
import llama_cpp as c
import numpy as np
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from rapidfuzz.distance import Prefix

from sorgu.errors import ModelError
from sorgu.progress import checkpoint

BATCH = 512
SEQUENCES = 17  # the prompt, and two generations of up to eight beams
_PARKED = 3  # one prefix for each other predictor


class Step(NamedTuple):
    token: int
    position: int
    sequence: int = 0


class Runtime:
    """Not safe for threads: the engine holds a lock around it."""

    def __init__(self, path: Path, window: int) -> None:
        c.llama_backend_init()
        loading = c.llama_model_default_params()
        loading.load_mode = c.LLAMA_LOAD_MODE_NONE  # mapped, repacked weights are held twice
        if not (model := c.llama_model_load_from_file(os.fsencode(path), loading)):
            raise ModelError(f"{path} is not a GGUF model that llama.cpp can load.")
        options = c.llama_context_default_params()
        options.n_ctx, options.n_batch, options.n_seq_max = window, BATCH, SEQUENCES
        options.kv_unified = True  # beams share the prompt's cells
        options.flash_attn_type = c.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on short prompts
        options.n_threads = options.n_threads_batch = joblib.cpu_count(only_physical_cores=True)
        if not (context := c.llama_init_from_model(model, options)):
            raise ModelError(f"There is not enough memory to run {path.name}.")
        template = c.llama_model_chat_template(model, None)
        if not template:
            raise ModelError(f"{path.name} has no chat template: use an instruction-tuned model.")
        self._context, self._memory = context, c.llama_get_memory(context)
        self._vocabulary = c.llama_model_get_vocab(model)
        self._size = c.llama_vocab_n_tokens(self._vocabulary)
        self._batch = c.llama_batch_init(BATCH, 0, 1)
        self.piece = cache(self._piece)
        first, last = c.llama_vocab_bos(self._vocabulary), c.llama_vocab_eos(self._vocabulary)
        self._format = Jinja2ChatFormatter(
            template.decode(),
            eos_token=self._piece(last, special=True).decode(),
            bos_token=self._piece(first, special=True).decode() if first >= 0 else "",
        )
        self.tokens: list[int] = []  # what sequence 0 holds
        self._topic = ""
        self._parked: dict[str, tuple[list[int], ctypes.Array[ctypes.c_uint8]]] = {}
        weakref.finalize(self, c.llama_model_free, model).atexit = False
        weakref.finalize(self, c.llama_free, context).atexit = False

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

    def read(self, prompt: list[int], topic: str) -> tuple[np.ndarray, int]:
        """Return the logits after `prompt`, and how many of its tokens were already cached.

        Each `topic` keeps its own prefix, so that translating does not evict generating.
        """
        self._switch(topic)
        reused = Prefix.similarity(self.tokens, prompt[:-1])
        self.rewind(reused)
        for start in range(reused, len(prompt), BATCH):
            logits = self.extend(prompt[start : start + BATCH], outputs=1)
        return logits[0], reused

    def extend(self, tokens: list[int], outputs: int) -> np.ndarray:
        steps = [Step(token, at) for at, token in enumerate(tokens, len(self.tokens))]
        logits = self.decode(steps, outputs)
        self.tokens += tokens
        return logits

    def rewind(self, length: int) -> None:
        c.llama_memory_seq_rm(self._memory, 0, length, -1)
        del self.tokens[length:]

    def branch(
        self, moves: list[tuple[int, int]], sequences: list[int], depth: int, retired: list[int]
    ) -> np.ndarray:
        """Fill `sequences`, each with a parent sequence plus one token, `depth` past the prompt."""
        steps = []
        for (parent, token), sequence in zip(moves, sequences, strict=True):
            c.llama_memory_seq_cp(self._memory, parent, sequence, -1, -1)
            steps.append(Step(token, len(self.tokens) + depth, sequence))
        for sequence in filter(None, retired):
            self.drop(sequence)
        return self.decode(steps, len(steps))

    def drop(self, sequence: int) -> None:
        c.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def decode(self, steps: Sequence[Step], outputs: int) -> np.ndarray:
        """Feed `steps` in one pass and return the logits of the last `outputs` of them."""
        checkpoint()
        batch, first = self._batch, len(steps) - outputs
        batch.n_tokens = len(steps)
        for row, step in enumerate(steps):
            batch.token[row], batch.pos[row], batch.seq_id[row][0] = step
            batch.n_seq_id[row], batch.logits[row] = 1, row >= first
        if status := c.llama_decode(self._context, batch):
            raise ModelError(f"llama.cpp could not decode the prompt (status {status}).")
        logits = c.llama_get_logits(self._context)
        return np.ctypeslib.as_array(logits, shape=(outputs, self._size)).copy()

    def _piece(self, token: int, special: bool = False) -> bytes:
        out = ctypes.create_string_buffer(512)
        length = c.llama_token_to_piece(self._vocabulary, token, out, len(out), 0, special)
        return out.raw[:length]

    def _switch(self, topic: str) -> None:
        """Park the cache in plain memory. Left in place, attention would pay for every cell."""
        if topic == self._topic:
            return
        wanted = self._parked.pop(topic, None)
        if self.tokens:
            state = (ctypes.c_uint8 * c.llama_state_seq_get_size(self._context, 0))()
            c.llama_state_seq_get_data(self._context, state, len(state), 0)
            self._parked[self._topic] = (list(self.tokens), state)
            if len(self._parked) > _PARKED:
                del self._parked[next(iter(self._parked))]
        self._topic = topic
        if wanted:
            self.rewind(0)
            tokens, state = wanted
            if c.llama_state_seq_set_data(self._context, state, len(state), 0):
                self.tokens = tokens
