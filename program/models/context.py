"""What a llama.cpp model has read: its key-value cache.

llama-cpp-python's `Llama` class decodes one sequence at a time; a beam search needs several.
"""

import ctypes
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import joblib
import llama_cpp as c
import numpy as np
from rapidfuzz.distance import Prefix

from sorgu.errors import ModelError
from sorgu.models.model import Model
from sorgu.progress import checkpoint

BATCH = 256
_SPARE = 17  # a sequence past the prompt's and two generations of up to eight beams
_PADDING = 2  # tokens


class Step(NamedTuple):
    token: int
    position: int
    sequence: int = 0


class Context:
    """Has room for `size` tokens. Not safe for threads: the engine holds a lock around it."""

    def __init__(self, model: Model, size: int) -> None:
        options = c.llama_context_default_params()
        options.n_ctx, options.n_seq_max = size + _PADDING, _SPARE + 1
        options.n_batch = options.n_ubatch = BATCH
        options.kv_unified = True  # beams share the prompt's cells
        options.flash_attn_type = c.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on short prompts
        options.n_threads = options.n_threads_batch = joblib.cpu_count(only_physical_cores=True)
        if not (context := c.llama_init_from_model(model.handle, options)):
            raise ModelError(f"There is not enough memory to run {model.name}.")
        self.model, self.size = model, size
        self.tokens: list[int] = []  # what sequence 0 holds
        self._context, self._memory = context, c.llama_get_memory(context)
        self._batch = c.llama_batch_init(BATCH, 0, 1)
        weakref.finalize(self, c.llama_batch_free, self._batch).atexit = False
        weakref.finalize(self, c.llama_free, context).atexit = False

    def shared(self, tokens: list[int]) -> int:
        """How many of `tokens` need not be read again."""
        return Prefix.similarity(self.tokens, tokens)

    def read(self, prompt: list[int]) -> np.ndarray:
        """The logits after `prompt`."""
        self.rewind(reused := self.shared(prompt[:-1]))
        for start in range(reused, len(prompt), BATCH):
            logits = self.extend(prompt[start : start + BATCH], outputs=1)
        return logits[0]

    def dump(self) -> bytearray:
        state = bytearray(size := c.llama_state_seq_get_size(self._context, 0))
        target = (ctypes.c_uint8 * size).from_buffer(state)
        c.llama_state_seq_get_data(self._context, target, size, 0)
        return state

    def restore(self, tokens: list[int], state: bytes) -> None:
        """Take up what `dump` gave after `tokens`, or nothing if llama.cpp finds it damaged."""
        self.rewind(0)
        source = ctypes.cast(ctypes.c_char_p(state), ctypes.POINTER(ctypes.c_uint8))
        if c.llama_state_seq_set_data(self._context, source, len(state), 0):
            self.tokens = list(tokens)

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
        # llama.cpp multiplies four rows in the time of two single ones, so it gets whole fours.
        spare = -len(steps) % 4
        padded = [*steps, *(Step(0, at, _SPARE) for at in range(spare * (spare <= _PADDING)))]
        batch = self._batch
        batch.n_tokens = len(padded)
        for row, step in enumerate(padded):
            batch.token[row], batch.pos[row], batch.seq_id[row][0] = step
            batch.n_seq_id[row], batch.logits[row] = 1, 0 < len(steps) - row <= outputs
        status = c.llama_decode(self._context, batch)
        self.drop(_SPARE)
        if status:
            raise ModelError(f"llama.cpp could not decode the prompt (status {status}).")
        logits = c.llama_get_logits(self._context)
        return np.ctypeslib.as_array(logits, shape=(outputs, self.model.size)).copy()
