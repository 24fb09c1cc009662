"""The linker's numbers that are set by hand, step by step.

The weights were fitted with these, so a change to any of steps 1 to 8 or 10 calls for a refit.
A "nearness" is the cosine of two centred vectors, which is about 0 for unrelated words.
"""

# 1. Reading
QUESTION_VOTE, TRANSLATION_VOTE = 0.7, 0.3
SENTENCE_IN_A_WORD = 0.7  # the share of a word's vector in its sentence that is the sentence's
TYPICAL_WORDS = 10  # in a question; its length is measured against this

# 2. Values
EMBEDDED_PER_COLUMN = 300  # a column with more holds names, which are not translated
EMBEDDED_VALUES = 12_000
EMBEDDED_WORDS = 4  # in one value
LETTER_CODES = 3  # values, at most, in a column whose single letters are read as words
SUFFIX_LETTERS = 9  # that may follow a value in its last word
SHORTEST_SUFFIXED = 3
SHORTEST_MISSPELT = 4
MISSPELT_WORDS = 4
MISSPELT_RATIO = 76  # of 100
MISSPELT_MATCHES = 3
MISSPELT_WORTH = 0.95
VALUES_AROUND_A_WORD = 20  # a word inside more values than this picks out none
SHORTEST_INSIDE = 3
INSIDE_WORTH = 0.4  # and as much again, by the share of the value that the word is
MEANT_NEARNESS = 0.4
MEANT_MATCHES = 4
MEANT_WORTH = 0.9

# 3. Candidates
CANDIDATES = 120
EXPANDED_CANDIDATES = 10  # the best, whose neighbours become candidates too
NEAREST_ENTRIES = 24
ENTRY_NEARNESS = 0.3
NEAREST_OUTLINES = 100
OUTLINE_WORTH = 2.0
OUTLINE_COLUMNS = 16
TABLE_NAME_WORTH = 1.5  # against 1 for a column's name
VALUE_WORTH = 1.5
EMPTY_TABLE_SHARE = 0.5  # of its score, where other tables have rows
VALUE_SHARING = 0.3  # the power by which a value counts less for being in many columns

# 4. Alignment
CAPTION_WORDS = 5  # the rest of a long description counts through its phrase
PHRASE_WORDS = 24
LABELS_OF_A_COLUMN = 40
OWN_TABLE_WORD = 0.3  # in `customer.customer_name`, a question need not repeat "customer"
SHARED_LETTERS = 4  # that make a word and an entry the same word
PLURAL_LETTERS = 3
SAME_WORD_NEARNESS = {"plain": 0.9, "in_context": 0.65, "with_next": 0.65, "piece": 0.55}
STRONG_NEARNESS = 0.55
SPELLING_LIKENESS = 0.6
SHORT_ENTRY = 2  # letters
LONG_WORD = 8

# 5. Cells
LONG_VALUE = 12  # letters
STRENGTH_POWER = 4  # a longer match outranks a shorter one only if it is nearly exact

# 7. Tables
SHORTLIST = 12  # tables whose sets are scored; twice as many among MANY_TABLES
MANY_TABLES = 50
NEIGHBOURHOOD_WORTH = 4.0
EMPTY_TABLE_COST = 2.0  # in log-odds, where other tables have rows

# 8. Sets
LARGEST_SET = 4
LONE_VIEW_COST = 6.0  # a view with no key is read alone; the training data has no views
COMPARED_SETS = 30
BOLDNESS = 1.25  # above 1, a clear favourite is not hedged with its rival

# 9. Context and ranking
CONTEXT_CHANCE = 0.035  # a cluster is shown if its best table is at least this likely
CONTEXT_CHANCE_AMONG_MANY = 0.016
CHANCE_ROOT = 0.25  # it spreads out the small chances, which is where the cut falls
LIKELY_TABLE = 0.3
SCORE_WORTH = 0.05  # of a table's score by itself, beside its chance in a set
CELL_WORTH = 1.0  # of the chance that one of its cells is named
WORDING_WORTH = 1.0  # of a synonym's word that no other table has
TABLES_WITH_A_LABEL = 4  # a label that more tables have, such as "active", brings in none
TO_PARENT, TO_CHILD = 0.3, 0.2  # the share of a table's need that passes along a key
KEY_HOPS = 2
DESCRIBED_WORTH = 0.01  # someone thought the table worth describing
DESCRIBED_CONTEXT = 25  # tables, where a glossary has singled out some among many
LISTED_VALUES = 20
UNLIKELY_TABLE_WORTH = 0.05  # a value keeps this much of its chance, however unlikely its table
GUESSED_CATEGORIES = 8  # values, at most, in a column whose values are guessed at
GUESS_WORTH = 0.1
LEAST_GUESS = 0.001

# 10. Columns
UNCLAIMED = 0.02  # the part of a word that goes to no column
SHARPNESS = 12
CONTENT_WORD = 0.8  # a word this near to an anchor has no subject of its own
REACHES = (1, 3)  # words on either side
TABLE_REACH = 2
ECHOED_LETTERS = 5
ANCHOR_IN_SENTENCE = 0.5  # as near as a word gets to an anchor, once its sentence is taken out
