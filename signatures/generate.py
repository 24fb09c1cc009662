import dspy


class GenerateSQL(dspy.Signature):
    """You are a SQLite expert. Write one query that answers the question from the tables shown.
    Reply with the SQL alone."""

    tables: str = dspy.InputField()
    notes: str = dspy.InputField(default="", desc="hints, business terms and earlier questions")
    question: str = dspy.InputField()
    sql: str = dspy.OutputField()


# Added by the default program. The published method always writes a query.
MAY_DECLINE = "If the database cannot answer the question, reply NONE."
