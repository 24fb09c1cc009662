import dspy


class LinkSchema(dspy.Signature):
    """List the columns needed to answer the question, as table.column, separated by commas."""

    tables: str = dspy.InputField()
    question: str = dspy.InputField()
    columns: str = dspy.OutputField()
