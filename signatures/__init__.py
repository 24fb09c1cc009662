"""The DSPy signatures of the four steps that call a model."""

from sorgu.signatures.generate import GenerateSQL
from sorgu.signatures.link import LinkSchema
from sorgu.signatures.repair import RepairSQL
from sorgu.signatures.translate import Translate

__all__ = ["GenerateSQL", "LinkSchema", "RepairSQL", "Translate"]
