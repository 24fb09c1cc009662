"""What `sorgu learn` asks a model. Each reply is a part of a glossary, as JSON."""

import dspy


class DescribeTables(dspy.Signature):
    """You write the glossary from which other software answers staff's questions in SQL. Staff ask
    in the given language; the software may know nothing but your words. Describe each of the
    tables listed in `wanted`. The notes and saved queries are the firm's own and outrank your
    guesses: carry over every fact in them about these tables. Leave out a column that is only
    bookkeeping or whose meaning you cannot tell, and a table that no business question needs.

    Reply with one JSON object of this shape, leaving out whatever does not apply:

    {"tables": {"<table>": {
      "description": "what one row is, in a few words",
      "synonyms": ["each word that staff use for its rows", "each verb for making such a row"],
      "main_date": "<the column that a period means>",
      "rules": [{"keep": "cancelled = 0", "description": "what is left out",
                 "unless": ["words with which a question asks for those rows"],
                 "except_lookups": false}],
      "joins": ["customer_ref = customer.id", "item_ref = service.id AND kind = 2"],
      "columns": {"<column>": {
        "synonyms": ["its plain name first", "staff's other words and verbs for it"],
        "description": "only what its names do not say, such as a trap",
        "labels": {"<stored code>": "its meaning, then staff's other words for it"},
        "unit": "the currency or unit that it is stored in"}}}}}

    A rule keeps the rows that count in every question: those not cancelled, deleted, draft or
    test. State one only if the notes, the queries or an unmistakable flag support it; a stage or
    kind of row is not a rule. Set except_lookups where other tables' rows still count when they
    refer to a left-out row. In a join, bare columns are this table's, and the other table's
    columns must be unique; give those that are missing or that need a further condition. Label
    every numeric or abbreviated code, and every stored word of another language.

    The software matches words literally, so be generous with synonyms, everyday and spoken ones
    too, and brief elsewhere. Write nouns in the singular without suffixes, and verbs as
    infinitives. Give a date the verb for what happens on it, a flag the words for its yes, and a
    reference the role of the row that it points to. Add no word that fits another column better."""

    dialect: str = dspy.InputField()
    language: str = dspy.InputField()
    tables: str = dspy.InputField()
    saved_queries: str = dspy.InputField()
    notes: str = dspy.InputField()
    wanted: str = dspy.InputField()
    glossary: str = dspy.OutputField(desc="JSON")


class DefineTerms(dspy.Signature):
    """You write the glossary from which other software answers staff's questions in SQL. Staff ask
    in the given language; the software will not see the notes or the saved queries. Define the
    firm's terms. Carry over every definition, convention and warning in the notes exactly, then
    what the saved queries compute, then the amounts, counts and ratios that staff are likely to
    ask for and that have one evident meaning. Tables, columns, codes, joins and the rows that are
    always left out (cancelled, deleted, draft) are described elsewhere: do not repeat those.

    Reply with one JSON object of this shape, leaving out whatever does not apply:

    {"metrics": {"<name>": {"synonyms": [], "tables": ["line", "invoice"],
                            "sql": "SUM(quantity * price)", "where": "invoice.kind IN (1, 2)",
                            "unit": "", "description": "only what the SQL does not say"}},
     "filters": {"<name>": {"synonyms": [], "tables": ["party"], "sql": "kind IN (1, 3)"}},
     "terms": {"<name>": {"synonyms": [], "tables": [], "description": "a definition"}},
     "instructions": ["a convention that holds for many questions"],
     "ignore": ["backup, test and log tables that the notes rule out; * matches any text"]}

    A metric is one aggregate expression over its tables, joined by their keys; list first the
    table whose rows it adds up, and any table whose cancelled rows must be left out. It holds no
    period. A filter is a condition that picks a kind of row, such as customers among all parties.
    A ratio is a fraction, never multiplied by 100: a question says when it wants a percentage.
    Use no aliases: write table.column where two of the tables have that column. Write today as
    CURRENT_DATE. What needs several steps, or a table twice, is a term: say how to compute it.
    Names and synonyms are what staff would type, in their language, singular and without
    suffixes, or infinitives; give each phrase to one entry only. Define no bare count of a table's
    rows, no plain average of a column, and no filter or term that says only what its words say.
    Do define each amount or length of time that must be computed from several columns. Be brief."""

    dialect: str = dspy.InputField()
    language: str = dspy.InputField()
    tables: str = dspy.InputField()
    saved_queries: str = dspy.InputField()
    notes: str = dspy.InputField()
    glossary: str = dspy.OutputField(desc="JSON")
