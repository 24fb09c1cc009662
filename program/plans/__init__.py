"""Turn a question into typed query plans, with no language model.

A question is read into tokens, whose mentions of tables, columns and values become pieces. The
search joins pieces into plans and ranks them by how well each explains every word once.
"""
