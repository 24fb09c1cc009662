import dspy


class GenerateSQL(dspy.Signature):
    """Write one read-only SQL query, in the given dialect, that answers the question from the
    tables shown. Follow any business rules. Use values and formats as they are stored, and
    write dates as literals, counted from today. Select only what is asked for, do not round, and
    give a ratio as a fraction unless a percentage is asked for. Give each output column a readable
    name in the question's language.
    Reply with the SQL alone. If two readings are equally likely, give both queries, each ending
    in a semicolon. If the data cannot answer, or the question asks for a change, reply "NONE: "
    and why. Only if no sensible reading exists, reply "ASK: " and a question. Write those in the
    question's language."""

    tables: str = dspy.InputField(desc="the database, and any business rules")
    dialect: str = dspy.InputField(default="")
    today: str = dspy.InputField(default="")
    notes: str = dspy.InputField(default="", desc="facts, hints and earlier questions")
    question: str = dspy.InputField()
    sql: str = dspy.OutputField()
