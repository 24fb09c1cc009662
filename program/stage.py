"""A predictor that a parent module can save: with the program's settings, and with no key."""

from dataclasses import asdict, dataclass
from typing import Any

import dspy

from sorgu.settings import Settings, stored_settings


@dataclass
class SharedSettings:
    """One place for a program's settings, which its predictors save and load."""

    settings: Settings


class Stage(dspy.Predict):
    """DSPy saves a parent module by its predictors alone, so each carries the settings along."""

    lm: dspy.BaseLM | None

    def __init__(self, signature: type[dspy.Signature], shared: SharedSettings) -> None:
        super().__init__(signature)
        self.shared = shared

    def dump_state(self, json_mode: bool = True) -> dict[str, Any]:
        # DSPy would write a pinned model's headers, which may hold a key.
        unpinned = dspy.Predict(self.signature)
        unpinned.demos = self.demos
        return unpinned.dump_state(json_mode) | {"settings": asdict(self.shared.settings)}

    def load_state(self, state: dict[str, Any], **options: Any) -> "Stage":
        state, pinned = dict(state), self.lm
        if "settings" in state:
            self.shared.settings = stored_settings(state.pop("settings"))
        # DSPy matches fields by position, and a file may be older than some of ours.
        state["signature"] = state["signature"] | {"fields": []}
        super().load_state(state, **options)
        self.lm = self.lm or pinned
        return self
