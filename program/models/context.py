"""What a llama.cpp model has read: its key-value cache."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import joblib
import llama_cpp as c
import numpy as np
from rapidfuzz.distance import Prefix

from sorgu.models.failures import ModelFailedError
from sorgu.models.model import Model
from sorgu.progress import checkpoint

BATCH = 256
_SPARE = 1  # the sequence that takes the padding
_ROWS = 4  # llama.cpp multiplies four rows in the time of two single ones
_PADDING = 2  # the most tokens that are worth adding to fill those rows


class Step(NamedTuple):
    token: int
    position: int
    sequence: int = 0


class Context:
    """Has room for `size` tokens. Not safe for threads: the engine holds a lock around it."""

    def __init__(self, model: Model, size: int) -> None:
        options = c.llama_context_default_params()
        options.n_ctx = size + _PADDING
        # A hybrid model sets aside a whole state for each sequence, so it gets no padding.
        options.n_seq_max = _SPARE + 1 if model.can_rewind else 1
        options.n_batch = options.n_ubatch = BATCH
        options.kv_unified = True  # both sequences draw on one set of cells
        options.flash_attn_type = c.LLAMA_FLASH_ATTN_TYPE_DISABLED  # slower on short prompts
        options.n_threads = options.n_threads_batch = joblib.cpu_count(only_physical_cores=True)
        context = c.llama_init_from_model(model.handle, options)
        if not context:
            raise ModelFailedError(
                f"There is not enough memory to run {model.name}.", "model_memory"
            )
        self.model, self.size = model, size
        self.tokens: list[int] = []  # what sequence 0 holds
        self._context, self._memory = context, c.llama_get_memory(context)
        self._batch = c.llama_batch_init(BATCH, 0, 1)
        weakref.finalize(self, c.llama_batch_free, self._batch).atexit = False
        weakref.finalize(self, c.llama_free, context).atexit = False

    def shared(self, tokens: list[int]) -> int:
        """How many of `tokens` need not be read again."""
        common = Prefix.similarity(self.tokens, tokens)
        if common < len(self.tokens) and not self.model.can_rewind:
            return 0
        return common

    def read(self, prompt: list[int]) -> np.ndarray:
        """The logits after `prompt`."""
        reused = self.shared(prompt[:-1])
        self.rewind(reused)
        for start in range(reused, len(prompt), BATCH):
            logits = self.extend(prompt[start : start + BATCH], outputs=1)
        return logits[0]

    def dump(self) -> bytearray:
        size = c.llama_state_seq_get_size(self._context, 0)
        state = bytearray(size)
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
        steps = [Step(token, position) for position, token in enumerate(tokens, len(self.tokens))]
        logits = self.decode(steps, outputs)
        self.tokens += tokens
        return logits

    def rewind(self, length: int) -> None:
        """Forget all but the first `length` tokens. A hybrid model keeps all of them or none."""
        if length == 0:
            self.drop(0)
        elif length < len(self.tokens):
            c.llama_memory_seq_rm(self._memory, 0, length, -1)
        del self.tokens[length:]

    def drop(self, sequence: int) -> None:
        c.llama_memory_seq_rm(self._memory, sequence, -1, -1)

    def decode(self, steps: Sequence[Step], outputs: int) -> np.ndarray:
        """Feed `steps` in one pass and return the logits of the last `outputs` of them."""
        checkpoint()
        padding = self._padding(len(steps))
        padded = [*steps, *padding]
        wanted = range(len(steps) - outputs, len(steps))
        batch = self._batch
        batch.n_tokens = len(padded)
        for row, step in enumerate(padded):
            batch.token[row], batch.pos[row], batch.seq_id[row][0] = step
            batch.n_seq_id[row] = 1
            batch.logits[row] = row in wanted
        status = c.llama_decode(self._context, batch)
        if padding:
            self.drop(_SPARE)
        if status:
            raise ModelFailedError(f"llama.cpp could not decode the prompt (status {status}).")
        logits = c.llama_get_logits(self._context)
        return np.ctypeslib.as_array(logits, shape=(outputs, self.model.size)).copy()

    def _padding(self, count: int) -> list[Step]:
        missing = -count % _ROWS
        if missing > _PADDING or not self.model.can_rewind:
            return []
        return [Step(0, position, _SPARE) for position in range(missing)]
