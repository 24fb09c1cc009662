"""Run a local model over many texts with as little arithmetic as will do."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

BATCH = 64
# So many tokens are part of an index. Fewer keep full precision: they would gain little, and a
# question's vectors should not depend on which of its words were embedded before.
_MANY_TOKENS = 1000

Result = TypeVar("Result")


def in_batches(
    model: "SentenceTransformer",
    texts: Sequence[str],
    read: Callable[[list[str]], Iterable[Result]],
) -> list[Result]:
    """What `read` gives for each text, in the order of `texts`.

    Texts with a like number of tokens share a batch, which then needs little padding.
    """
    import torch

    lengths = _token_counts(model, texts)
    order = sorted(range(len(texts)), key=lengths.__getitem__)
    is_rounded = sum(lengths) >= _MANY_TOKENS and _has_bfloat16()
    results: dict[int, Result] = {}
    # Without gradients, but not in inference mode, where weights are rounded again for each batch.
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=is_rounded):
        for start in range(0, len(order), BATCH):
            rows = order[start : start + BATCH]
            results.update(zip(rows, read([texts[row] for row in rows]), strict=True))
    return [results[row] for row in range(len(texts))]


def _token_counts(model: "SentenceTransformer", texts: Sequence[str]) -> list[int]:
    if model.transformers_model is None:  # a table of word vectors, which pads nothing
        return [1] * len(texts)
    return [len(ids) for ids in model.tokenizer(list(texts), truncation=True)["input_ids"]]


def _has_bfloat16() -> bool:
    """Such a processor multiplies about three times as fast in it. Any other would be slower."""
    import torch

    can_tell = hasattr(torch.cpu, "get_capabilities")  # older releases cannot
    return can_tell and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
