"""Answer with a small model."""
