import dspy


class Translate(dspy.Signature):
    """Translate the question into English. Keep its names and numbers. Do not answer it."""

    question: str = dspy.InputField()
    words: str = dspy.InputField(default="", desc="what some of its words mean in the database")
    english: str = dspy.OutputField()
