"""Embedders, their cache, and vector stores."""
