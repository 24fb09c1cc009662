"""Keep a predictor's demos within the model's window."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from sorgu.knowledge.examples import nearest
from sorgu.models.profile import ModelProfile
from sorgu.prompts.adapter import labelled
from sorgu.prompts.budget import estimate_tokens

_OVERHEAD = 10  # tokens of a chat template around one demo
_SHARE = 0.4  # of the budget for a database, for demos that hold none


def chosen_demos(
    demos: Sequence[Any],
    signature: type[dspy.Signature],
    inputs: Mapping[str, str],
    profile: ModelProfile,
) -> list[Any]:
    """All of `demos` if they fit, and otherwise those most like the question, the likest last."""
    *_, output = signature.output_fields
    demos = [demo for demo in demos if demo.get("question") and demo.get(output)]
    if not demos:
        return []
    room = profile.window - profile.output_limit
    room -= estimate_tokens(signature.instructions + labelled(signature, inputs))
    if "tables" in inputs and not any(demo.get("tables") for demo in demos):
        room = min(room, int(profile.budget * _SHARE))
    texts = [labelled(signature, demo) + str(demo[output]) for demo in demos]
    sizes = [estimate_tokens(text) + _OVERHEAD for text in texts]
    if sum(sizes) < room:
        return demos
    kept = []
    for position in by_likeness(demos, inputs["question"]):
        if sizes[position] < room:
            room -= sizes[position]
            kept.append(demos[position])
    return kept[::-1]


def by_likeness(demos: Sequence[Any], question: str) -> list[int]:
    """The positions of `demos`, the likest first. Among equals, an optimiser puts its best last."""
    pairs = [(str(demo.get("question") or ""), str(demo.get("sql") or "")) for demo in demos]
    alike = nearest(question, pairs, len(pairs), min_share=0)
    return list(dict.fromkeys([*alike, *reversed(range(len(demos)))]))
