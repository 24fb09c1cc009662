"""English words that any question may use, whatever its subject.

A multilingual embedder carries them to other languages. A question's word that lies nearer to
one of these than to any name in the schema is no evidence for a table.
"""

OPERATIONS = (
    "how many, number of, count, total, sum, average, maximum, minimum, highest, lowest, most, "
    "least, fewest, largest, smallest, oldest, youngest, earliest, latest, most common, "
    "more than, less than, at least, at most, greater, above, below, before, after, between, "
    "each, for each, per, different, distinct, sorted, order by, ascending, descending, "
    "alphabetical, top, not, no, never, without, except, both, and, or, either, but, also, "
    "contains, starts with, ends with, letter, all, information, same, one, two, three"
).split(", ")

FILLERS = (
    "what, which, who, whose, when, where, how, is, are, was, has, have, having, there is, the, "
    "a, of, in, for, with, by, from, to, that, this, their, any, some, as, according to, called, "
    "list, show, find, give, return, tell me, please, what are, being, made, belonging"
).split(", ")

ANCHORS = OPERATIONS + FILLERS

# With the anchors, these locate the centre of an embedder's vectors.
NOUNS = (
    "person, city, price, date, company, animal, colour, machine, book, river, money, doctor, "
    "school, vehicle, food, song, law, weight, building, game, message, weather, tool, family"
).split(", ")
