"""Finds the tables, columns, values and examples that a question needs. Opens no database."""
