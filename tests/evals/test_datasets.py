import json

import pandas as pd
import pytest

from sorgu import SorguError
from sorgu.evals.datasets import load_examples

QUESTION, SQL = "Iğdır'da kaç müşteri var; söyle, lütfen?", "SELECT id, name FROM customer"
RECORD = {"question": QUESTION, "query": SQL}
FILES = {
    "plain.csv": f'question,query\n"{QUESTION}","{SQL}"\n'.encode(),
    "excel.csv": f'Sorular 2024;\r\n;\r\nSORU;SQL\r\n"{QUESTION}";{SQL}\r\n;\r\n'.encode("cp1254"),
    "marked.csv": f' Question , Gold SQL \n"{QUESTION}","{SQL}"'.encode("utf-8-sig"),
    "unicode.tsv": f"question\tsql\n\n{QUESTION}\t{SQL}\n".encode("utf-16"),
    "lines.jsonl": f"\n{json.dumps(RECORD)}\n\n".encode(),
    "wrapped.json": json.dumps({"data": [RECORD]}, indent=2).encode(),
    "spider.json": json.dumps([RECORD | {"db_id": "shop", "sql": {"from": {}}}]).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(shop, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    [example] = load_examples(name, tmp_path)
    assert (example.question, example.query, example.tables) == (QUESTION, SQL, ["customer"])


def test_a_workbook_with_a_cover_sheet_and_a_title(shop):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame([["Read me"]]).to_excel(book, sheet_name="Cover", header=False, index=False)
        grid = [["Questions", None], [None, None], ["Question", "SQL"], [QUESTION, SQL]]
        pd.DataFrame(grid).to_excel(book, sheet_name="Data", header=False, index=False, startcol=1)
    assert [(e.question, e.query) for e in load_examples("book.xlsx", shop)] == [(QUESTION, SQL)]


def test_birds_evidence_is_a_hint_and_gold_is_no_input(shop, tmp_path):
    row = {"db_id": "shop", "question": "Who?", "evidence": "a hint", "SQL": SQL}
    (tmp_path / "bird.json").write_text(json.dumps([row]))
    [example] = load_examples("bird.json", tmp_path)
    assert example.inputs().toDict() == {
        "question": "Who?",
        "database": str(shop),
        "hint": "a hint",
    }


def test_a_failing_gold_query_is_reported_and_left_out(shop, tmp_path, caplog):
    (tmp_path / "q.csv").write_text("question,sql\na,SELECT nope\nb,DELETE FROM sale\nc,SELECT 1\n")
    assert [example.question for example in load_examples("q.csv", shop)] == ["c"]
    assert ["row 2" in caplog.messages[0], "row 3" in caplog.messages[1]] == [True, True]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("q.csv", "question,answer\na,b\n", "no column named 'query'"),
        ("q.csv", "question,sql\n", "no rows"),
        ("q.csv", "question,sql\na,SELECT 1, 2\n", "row 2, has more cells"),
        ("q.csv", "question,sql,SQL\na,b,c\n", "two columns"),
        ("q.csv", "question,sql,db_id\na,SELECT 1,zoo\n", "'zoo'"),
        ("q.jsonl", '{"question": "a", "sql": "SELECT 1"}\n{oops\n', "line 2"),
        ("q.json", "[1]", "item 1"),
        ("q.xlsx", "text", "not an Excel"),
    ],
)
def test_a_bad_file_is_explained(shop, tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(SorguError, match=cause):
        load_examples(name, tmp_path)


def test_prepare_pairs_by_shape_across_a_missing_row(command, tmp_path):
    shapes = ["SELECT count(*) FROM {}", "SELECT a FROM {} ORDER BY a", "SELECT max(a) FROM {}"] * 3
    english = [
        {"db_id": "d", "question": f"en{n}", "query": s.format("t")} for n, s in enumerate(shapes)
    ]
    (tmp_path / "dev.json").write_text(json.dumps(english))
    lines = [f"v\ttr{n}\teasy\t{s.format('ş')}" for n, s in enumerate(shapes) if n != 4]
    (tmp_path / "dev.csv").write_text(
        "\n".join(["db_id\tquestion\thardness\tquery", *lines]), "utf-8"
    )
    assert "8 questions" in command("sorgu-eval", "prepare", "dev.json", "dev.csv").out
    rows = [json.loads(line) for line in (tmp_path / "questions.jsonl").read_bytes().splitlines()]
    assert [(row["question"], row["question_tr"], row["tables"]) for row in rows] == [
        (f"en{n}", f"tr{n}", ["t"]) for n in range(9) if n != 4
    ]
