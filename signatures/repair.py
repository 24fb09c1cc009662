import dspy


class RepairSQL(dspy.Signature):
    """You are a SQLite expert. The faulty queries did not answer the question. Write a different
    query that does, from the tables shown. Reply with the SQL alone."""

    tables: str = dspy.InputField()
    notes: str = dspy.InputField(default="", desc="hints, business terms and earlier questions")
    question: str = dspy.InputField()
    faulty_queries: str = dspy.InputField(desc="every earlier query, with what was wrong")
    sql: str = dspy.OutputField()
