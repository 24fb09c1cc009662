"""The default retriever: it links a question's words to tables, columns and stored values.

The steps, in order. `search.py` runs them, and each but the first is features times weights.

1. `reading`: a vector for each word of the question.
2. `values`: the stored cells that some words may name.
3. `candidates`: the tables worth a closer look, from FAISS.
4. `align`: the chance that each word names each entry of the candidates' `vocabulary`.
5. `cells`: the chance that the query uses each matched cell.
6. `covers`: how well each candidate explains each word.
7. `tables`: a score for each candidate by itself, and a shortlist.
8. `sets`: a chance for each joinable set of the shortlist, and so for each table.
9. `context` and `ranking`: what the model is shown, and every table in order. Here
   `wording` adds what the glossary's words say, letter by letter.
10. `columns`: the chance that the query uses each column, by which wide tables are narrowed.

Each term has one meaning here:

- A *caption* is a name, a synonym, a description or a code's label, of a table or a column.
- An *entry* is a caption's whole phrase, or one of its words. Entries are what is embedded.
- An *anchor* is an English word that any question may use, such as "average".
- A *piece* is one of the embedder's tokens within a word.
- A *match* is some words and the cells that they may name.
- The *context* is the tables that the model will see.

The numbers that are set by hand are in `thresholds.py`; the fitted ones are in `weights.json`.
"""
