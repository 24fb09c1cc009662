"""Parse, fix, examine and explain SQL. Nothing here calls a model or opens a database."""
