import dspy


class RepairSQL(dspy.Signature):
    """Each faulty query is followed by its error, or by a fact that may make its result wrong.
    Write one read-only SQL query, in the given dialect, that answers the question from the tables
    shown. Follow any business rules, and keep every filter that the question asks for. If a
    fact does no harm here, repeat that query unchanged. Reply with the SQL alone, or with "NONE: "
    and why, in the question's language, if the data cannot answer."""

    tables: str = dspy.InputField(desc="the database, and any business rules")
    dialect: str = dspy.InputField(default="")
    today: str = dspy.InputField(default="")
    notes: str = dspy.InputField(default="", desc="facts, hints and earlier questions")
    question: str = dspy.InputField()
    faulty_queries: str = dspy.InputField(desc="every earlier query, with what was wrong")
    sql: str = dspy.OutputField()
