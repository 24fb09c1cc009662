"""Which tables join: declared keys, inferred ones, and the paths along them."""

from sorgu.retrievers.keys.graph import KeyGraph
from sorgu.retrievers.keys.identity import is_identifier, is_numeric
from sorgu.retrievers.keys.infer import Containment, with_inferred_keys

__all__ = ["Containment", "KeyGraph", "is_identifier", "is_numeric", "with_inferred_keys"]
