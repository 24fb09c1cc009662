"""The default retriever, which links a question's words to tables, columns and values."""
