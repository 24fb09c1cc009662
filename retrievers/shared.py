"""Heavy objects that copies of a program share."""

from typing import Self


class Shared:
    """DSPy optimisers deep-copy a program; a model, index or database must not be duplicated."""

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self
