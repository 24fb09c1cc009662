"""What a model's file, server or provider says of it."""

from dataclasses import dataclass

CAPABLE_PARAMETERS = 3_000_000_000


@dataclass(frozen=True, kw_only=True)
class ModelFacts:
    """None stands for what the source does not say."""

    parameters: int | None = None
    window: int | None = None
    self_hosted: bool = False  # by llama.cpp, Ollama or vLLM, which all take a temperature
    cuts_prompts: bool = False  # drops what passes the window, where others refuse the request

    @property
    def capable(self) -> bool:
        return self.parameters is None or self.parameters >= CAPABLE_PARAMETERS
