"""Reading, checking and mending SQL. Nothing here calls a model."""
