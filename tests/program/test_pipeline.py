import asyncio
import copy
import json
import socket

import dspy
import pytest

from sorgu import Database, Settings, SorguError, TextToSQL
from tests.support import BOOKSHOP, Script, execute, question_in, rows

COUNT = "SELECT count(*) FROM customer"
PRESETS = [None, "standard", "enriched"]


@pytest.mark.parametrize("preset", PRESETS)
def test_an_answer(shop, preset):
    answer = TextToSQL(shop, lm=Script(COUNT).lm, preset=preset)("Kaç müşterimiz var?")
    assert isinstance(answer, dspy.Prediction)
    assert (answer.status, answer.sql, rows(answer)) == ("answered", COUNT, [[3]])
    assert (answer.truncated, answer.model, answer.tables[0]) == (
        False,
        "test/scripted",
        "customer",
    )
    assert answer.confidence is None


def test_optimisers_see_four_predictors_and_copies_share_the_index(shop):
    program = TextToSQL(shop, lm=Script(COUNT).lm)
    names = [name for name, _ in program.named_predictors()]
    assert names == ["translate", "link", "generate", "repair"]
    for other in (copy.deepcopy(program), program.reset_copy()):
        assert other.indexes is program.indexes
        assert other.generate is not program.generate
        assert rows(other("How many customers are there?")) == [[3]]


@pytest.mark.parametrize(
    ("preset", "question", "calls"),
    [
        ("enriched", "Kaç müşterimiz var?", 1),
        ("enriched", "Wie viele Kunden haben wir?", 1),
        ("enriched", "sanliurfa'da kac musteri var", 1),
        ("enriched", "How many customers live near Işıl Çınar?", 0),
        (None, "Kaç müşterimiz var?", 0),
        ("enriched", "Total units sold?", 0),
        ("standard", "Kaç müşterimiz var?", 0),
    ],
)
def test_only_another_language_is_translated(shop, preset, question, calls):
    script = Script(COUNT, english="How many clients?")
    TextToSQL(shop, lm=script.lm, preset=preset)(question)
    assert len(script.asked("English")) == calls
    assert (f"{question} | How many clients?" in script.prompts[0]) == bool(calls)


def test_the_presets_show_only_what_the_published_method_does(shop):
    prompts = {}
    for preset in ("standard", "enriched"):
        script = Script("SELECT title FROM products")
        answer = TextToSQL(shop, lm=script.lm, preset=preset)("List the product titles")
        assert answer.status == "failed"  # no mending
        assert len(script.requests[0].messages) == 1  # no demos
        assert "Notes" not in script.everything
        prompts[preset] = script.prompts[0]
    assert "hammer" not in prompts["standard"]
    assert "hammer" in prompts["enriched"]


class TestRepair:
    @pytest.mark.parametrize("preset", PRESETS)
    def test_three_rounds_each_shown_every_earlier_fault(self, shop, preset):
        script = Script(*(f"SELECT wrong{n} FROM customer" for n in range(9)))
        answer = TextToSQL(shop, lm=script.lm, preset=preset)("List the names of the customers")
        assert (answer.status, len(answer.attempts), answer.rows.empty) == ("failed", 4, True)
        assert "no such column: wrong3" in answer.reason
        assert [r.config.temperature for r in script.asked("SQL")] == [0, 0.7, 0.7, 0.7]
        for n in range(3):
            assert (
                f"SELECT wrong{n} FROM customer\n-- no such column: wrong{n}" in script.prompts[3]
            )

    @pytest.mark.parametrize("preset", PRESETS[1:])
    def test_a_preset_repairs_an_empty_result(self, shop, preset):
        script = Script("SELECT name FROM customer WHERE id < 0", "SELECT name FROM customer")
        answer = TextToSQL(shop, lm=script.lm, preset=preset)("List the names of the customers")
        assert (answer.status, len(answer.rows)) == ("answered", 3)

    def test_no_round_comes_from_the_cache(self, shop):
        script = Script("SELECT wrong FROM customer")
        program = TextToSQL(shop, lm=script.lm.copy(cache=True), preset="standard")
        program("List the customers")
        program("List the customers")
        assert len(script.requests) == 1 + 3 + 3


@pytest.mark.parametrize("preset", PRESETS)
def test_no_secret_reaches_a_prompt_or_the_embedder(bookshop, preset, tmp_path, monkeypatch):
    from sorgu.retrievers.vectors.embedders import SentenceEmbedder

    class Spy(SentenceEmbedder):
        def embed(self, texts, role):
            embedded.extend(texts)
            return super().embed(texts, role)

    monkeypatch.setenv("SORGU_CACHE", str(tmp_path))
    embedded, script = [], Script("SELECT parola_hash, tc_kimlik_no FROM müşteri WHERE nope")
    TextToSQL(bookshop, lm=script.lm, preset=preset, embedder=Spy())("Müşteri parolaları nedir?")
    seen = script.everything + " ".join(embedded)
    assert "parola_hash" in seen
    assert "canary" not in seen
    assert "10000000" not in seen


def test_no_cell_is_shown_without_sample_rows(shop):
    script = Script("SELECT name FROM customer WHERE city = 'ankara' AND nope")
    program = TextToSQL(shop, lm=script.lm, sample_rows=0)
    TextToSQL(shop).save("with-rows.json")
    program.load("with-rows.json")
    program("Which customers from ankara bought a HAMMER?")
    assert not any(cell in " ".join(script.prompts) for cell in ("Ada", "Bora", "Ankara", "hammer"))


def test_exclude_holds_for_prompts_and_queries_in_every_database(shop):
    script = Script("SELECT * FROM customer")
    for program, options in [
        (TextToSQL(Database(shop), lm=script.lm, exclude=["customer.city"]), {}),
        (TextToSQL(lm=script.lm, exclude="customer.city"), {"database": shop}),
    ]:
        assert list(program("List all customers", **options).rows.columns) == ["id", "name"]
    assert not any(word in " ".join(script.prompts) for word in ("city", "Ankara"))


def test_one_program_serves_many_databases(shop, bookshop):
    program = TextToSQL(lm=Script(COUNT, "SELECT count(*) FROM yazar").lm, preset="standard")
    assert rows(program("How many customers?", database=shop)) == [[3]]
    assert rows(program("How many authors?", database=bookshop)) == [[4]]
    with pytest.raises(SorguError, match="No database"):
        program("How many?")


@pytest.mark.parametrize(
    ("question", "cause"), [("", "empty"), (" \n", "empty"), ("x" * 10**6, "1,000"), (None, "text")]
)
def test_a_bad_question_calls_no_model(shop, question, cause):
    script = Script(COUNT)
    with pytest.raises(SorguError, match=cause):
        TextToSQL(shop, lm=script.lm)(question)
    assert not script.requests


@pytest.mark.parametrize(
    "question", ["?", "🙂", "a", "顾客有多少", "\ud800 kaç", "1 " * 500, "'\"\\"]
)
def test_an_odd_question_is_still_a_question(shop, question):
    assert TextToSQL(shop, lm=Script("NONE").lm)(question).status == "declined"


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "best"},
        {"store": "x"},
        {"sample_rows": -1},
        {"method": "best"},
        {"preset": "standard", "settings": Settings()},
        {"method": "direct", "preset": "standard"},
    ],
)
def test_a_bad_option_is_named(shop, options):
    with pytest.raises(SorguError, match=next(iter(options))):
        TextToSQL(shop, **options)


def test_the_model_is_the_given_then_dspys_then_the_environments(shop, monkeypatch):
    monkeypatch.setenv("SORGU_MODEL", "openai/from-env")
    configured = Script(COUNT).lm.copy(model="test/configured")
    with dspy.context(lm=configured):
        assert TextToSQL(shop, lm=Script(COUNT).lm)("How many?").model == "test/scripted"
        assert TextToSQL(shop)("How many?").model == "test/configured"
    assert TextToSQL(shop).model.lm().model == "openai/from-env"


def test_retrieval_needs_no_model_and_no_network(shop, monkeypatch):
    TextToSQL(shop).retrieve("warm")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was made"))
    assert TextToSQL(shop, lm="local/missing.gguf").retrieve("Kaç ürün var?").tables == ["product"]


def test_async_and_batch(shop):
    def reply(request):
        return f"SELECT name FROM customer WHERE id = {question_in(request)[-1]}"

    program = TextToSQL(shop, lm=Script(reply).lm)
    assert rows(asyncio.run(program.acall("Show the name of customer 2"))) == [["Bora"]]
    questions = [dspy.Example(question=f"Show customer {n}").with_inputs("question") for n in "312"]
    assert [rows(a)[0][0] for a in program.batch(questions, num_threads=3)] == [
        "Can",
        "Ada",
        "Bora",
    ]


@pytest.mark.parametrize(
    "case", [case for case in BOOKSHOP if case["query"]], ids=lambda c: c["kind"]
)
def test_a_right_query_is_not_spoilt(bookshop, case):
    answer = TextToSQL(bookshop, lm=Script(case["query"]).lm)(case["question"])
    assert (answer.status, rows(answer)) == ("answered" if case["rows"] else "empty", case["rows"])


def test_a_hint_and_earlier_turns_reach_the_model(shop):
    script = Script(
        "SELECT qty FROM sale", "SELECT qty FROM sale", "SELECT qty FROM sale WHERE qty > 5"
    )
    program = TextToSQL(shop, lm=script.lm)
    first = program("List the quantities of the sales", hint="qty is in boxes")
    assert "qty is in boxes" in script.prompts[0]
    script.replies = script.replies[-1:]
    for history in ([first], [(first.question, first.sql)]):
        second = program("only those above 5", history=history)
        assert "of the sales\nIts query: SELECT qty FROM sale" in script.prompts[-1]
        assert (second.tables, rows(second)) == (["sale"], [[12]])


class TestSaving:
    def test_a_round_trip(self, shop):
        program = TextToSQL(shop, preset="enriched")
        program.generate.signature = program.generate.signature.with_instructions("Be brief.")
        program.generate.demos = [
            dspy.Example(tables="t(a)", question="Şu?", sql="SELECT a FROM t")
        ]
        program.save("compiled.json")
        script = Script(COUNT)
        other = TextToSQL(shop, lm=script.lm)
        other.load("compiled.json")
        other("How many customers?")
        assert other.settings == program.settings
        assert script.requests[0].system == "Be brief."
        assert script.requests[0].messages[1].text == "SELECT a FROM t"

    def test_no_credential_or_path_is_saved(self, shop, tmp_path):
        lm = dspy.LM("openai/x", api_key="canary", extra_headers={"Authorization": "canary"})
        program = TextToSQL(shop, lm=lm)
        program.set_lm(lm)
        program.save(path := tmp_path / "compiled.json")
        assert "canary" not in path.read_text("utf-8")
        assert str(shop) not in path.read_text("utf-8")

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            ("{", "not a program"),
            ("[]", "not a program"),
            (json.dumps({"format": "sorgu-program", "version": 99}), "newer"),
        ],
    )
    def test_a_bad_file_changes_nothing(self, shop, tmp_path, text, cause):
        (tmp_path / "bad.json").write_text(text)
        program = TextToSQL(shop)
        before = program.dump_state()
        with pytest.raises(SorguError, match=cause):
            program.load("bad.json")
        assert program.dump_state() == before


class TestMemory:
    QUESTION, SQL = "İyi müşteriler kimler?", "SELECT name FROM customer WHERE id = 3"

    def test_remember_list_and_forget(self, shop, bookshop):
        TextToSQL(shop).remember(self.QUESTION, self.SQL)
        script = Script(COUNT)
        program = TextToSQL(shop, lm=script.lm)
        assert (program.remembered(), program.remembered(bookshop)) == (
            [(self.QUESTION, self.SQL)],
            [],
        )
        assert (rows(program("iyi müşteriler kimler")), script.requests) == ([["Can"]], [])
        program("Kaç tane iyi müşteri var?")
        assert self.SQL in script.prompts[0]
        assert (program.forget(self.QUESTION), program.forget(self.QUESTION)) == (True, False)

    def test_only_a_query_that_runs_is_kept(self, shop):
        program = TextToSQL(shop)
        for sql in ("DELETE FROM sale", "SELECT nope FROM sale"):
            with pytest.raises(SorguError):
                program.remember(self.QUESTION, sql)
        assert program.remembered() == []

    def test_it_does_not_get_around_exclude(self, shop):
        TextToSQL(shop).remember(self.QUESTION, self.SQL)
        script = Script(COUNT)
        answer = TextToSQL(shop, lm=script.lm, exclude="customer.name")(self.QUESTION)
        assert answer.sql == COUNT
        assert self.SQL not in script.everything


class TestGlossary:
    def test_descriptions_and_terms_reach_the_model(self, shop, tmp_path):
        (tmp_path / "terms.toml").write_text(
            '[tables.sale.columns]\nqty = "boxes sold"\n[terms]\n"büyük satış" = "sale.qty > 10"\n',
            encoding="utf-8-sig",
        )
        script = Script("SELECT count(*) FROM sale WHERE qty > 10")
        TextToSQL(shop, lm=script.lm, glossary="terms.toml")("Büyük satışların sayısı nedir?")
        assert "boxes sold" in script.prompts[0]
        assert "büyük satış means sale.qty > 10" in script.prompts[0]

    @pytest.mark.parametrize(
        ("glossary", "cause"),
        [
            ({"tables": {"sales": "x"}}, "'sales'"),
            ({"tables": {"sale": {"columns": {"qyt": "x"}}}}, r"sale\.qyt"),
            ({"tabels": {}}, "tabels"),
            ("missing.toml", "missing.toml"),
        ],
    )
    def test_a_mistake_is_named(self, shop, glossary, cause):
        with pytest.raises(SorguError, match=cause):
            TextToSQL(shop, glossary=glossary)


def test_the_model_narrows_a_very_wide_table(tmp_path):
    columns = ", ".join(f"m{n}" for n in range(300))
    path = execute(tmp_path / "w.db", f"CREATE TABLE readings ({columns})")
    script = Script("SELECT count(m250) FROM readings", columns="readings.m250")
    TextToSQL(path, lm=script.lm, window=2048)("How many readings are there?")
    assert len(script.asked("Columns")) == 1
    assert "m250" in script.prompts[0]
    assert script.prompts[0].count(", m") < 150


def test_an_answer_has_the_pages_chart(shop):
    script = Script("SELECT city, count(*) FROM customer GROUP BY 1")
    [bars] = TextToSQL(shop, lm=script.lm)("Şehirlere göre müşteri sayısı").chart["data"]
    assert (bars["type"], sorted([*bars["x"], *bars["y"]], key=str)) == (
        "bar",
        [1, 2, "Ankara", "İzmir"],
    )


def test_an_answer_shows_as_sql_and_a_table_in_a_notebook(shop):
    script = Script("SELECT '<b>' AS a FROM customer WHERE id < 2")
    html = TextToSQL(shop, lm=script.lm)("List the customers")._repr_html_()
    assert "id &lt; 2</pre>" in html
    assert "<td>&lt;b&gt;</td>" in html
