"""Describe a database to a model, within a budget."""
