"""Databases other than SQLite. With no authorizer to ask, they get a stricter parser."""
