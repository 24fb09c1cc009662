"""The program behaves as DSPy's users expect of a module."""

import dspy
import pytest
from dspy.utils.dummies import DummyLM

from sorgu import Settings, TextToSQL
from sorgu.signatures import GenerateSQL
from tests.support import Cut, Script, rows

COUNT = "SELECT count(*) FROM customer"
QUESTION = "How many customers are there?"
METHODS = pytest.mark.parametrize("method", ["direct", "published"])


class Parent(dspy.Module):
    def __init__(self, shop, **options):
        self.sql = TextToSQL(shop, **options)

    def forward(self, question):
        return self.sql(question)


def files_text(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


@METHODS
@pytest.mark.parametrize(
    ("adapter", "reply", "mark"),
    [
        (dspy.ChatAdapter(), f"[[ ## sql ## ]]\n{COUNT}\n[[ ## completed ## ]]", "[[ ## tables"),
        (dspy.XMLAdapter(), f"<sql>{COUNT}</sql>", "<tables>"),
        (dspy.JSONAdapter(), f'{{"sql": "{COUNT}"}}', "JSON"),
        (dspy.ChatAdapter(), COUNT, "[[ ## tables"),
    ],
    ids=["chat", "xml", "json", "bare SQL"],
)
def test_the_users_adapter_is_used(shop, method, adapter, reply, mark):
    script = Script(reply)
    with dspy.context(adapter=adapter):
        assert rows(TextToSQL(shop, lm=script.lm, method=method)(QUESTION)) == [[3]]
    assert mark in script.requests[0].messages[-1].text


def test_a_cut_reply_is_noticed_under_any_adapter(shop):
    with dspy.context(adapter=dspy.XMLAdapter()):
        answer = TextToSQL(shop, lm=Script(Cut(f"<sql>{COUNT}</sql>")).lm)(QUESTION)
    assert (answer.status, "cut off" in answer.reason) == ("failed", True)


@METHODS
def test_chain_of_thought_in_place_of_a_predictor(shop, method):
    lm = DummyLM([{"plan": "SELECT 1 would be wrong.", "sql": COUNT}])
    program = TextToSQL(shop, lm=lm, method=method)
    program.generate = dspy.ChainOfThought(GenerateSQL)
    assert rows(program(QUESTION)) == [[3]]
    program.generate.predict.demos = [dspy.Example(tables="t", question="q", sql="SELECT 7")]
    program.save("thinking.json")
    other = TextToSQL(shop)
    other.load("thinking.json")
    assert other.generate.demos[0].sql == "SELECT 7"


def test_set_lm_outranks_the_programs_model_for_each_predictor(shop):
    first, writer, mender = Script(COUNT), Script("SELECT nope FROM sale"), Script("SELECT 7")
    program = TextToSQL(shop, lm=first.lm)
    program.set_lm(writer.lm)
    program.repair.set_lm(mender.lm)
    assert rows(program.deepcopy()(QUESTION)) == [[7]]
    assert [len(script.requests) for script in (first, writer, mender)] == [0, 1, 1]


@pytest.mark.parametrize("as_program", [False, True])
def test_a_teacher_writes_the_demos_and_the_student_keeps_its_model(shop, as_program):
    student, teacher = Script("SELECT 0"), Script(COUNT)
    optimizer = dspy.BootstrapFewShot(
        metric=lambda gold, answer, trace: rows(answer) == [[3]],
        max_labeled_demos=0,
        teacher_settings={} if as_program else {"lm": teacher.lm},
    )
    compiled = optimizer.compile(
        TextToSQL(shop, lm=student.lm),
        teacher=TextToSQL(shop, lm=teacher.lm) if as_program else None,
        trainset=[dspy.Example(question=QUESTION).with_inputs("question")],
    )
    assert ([demo.sql for demo in compiled.generate.demos], student.requests) == ([COUNT], [])
    with dspy.context(lm=teacher.lm):
        assert rows(compiled(QUESTION)) == [[0]]
    assert student.requests[0].messages[1].text == COUNT


@pytest.mark.parametrize("listens", [False, True])
def test_streaming(shop, listens):
    program = TextToSQL(shop, lm=DummyLM([{"sql": COUNT}]))
    listeners = [dspy.streaming.StreamListener("sql", program.generate, "generate")]
    stream = dspy.streamify(
        program, stream_listeners=listeners if listens else None, async_streaming=False
    )
    *chunks, answer = stream(question=QUESTION)
    assert rows(answer) == [[3]]
    if listens:
        assert "".join(chunk.chunk for chunk in chunks).strip() == COUNT


@pytest.fixture
def keyed():
    return dspy.LM("openai/x", api_key="canary", extra_headers={"Authorization": "canary"})


def test_a_parent_saves_the_settings_and_no_key(shop, keyed, tmp_path):
    parent = Parent(shop, settings=Settings(repairs=1, top_k=2))
    parent.set_lm(keyed)
    parent.sql.generate.signature = GenerateSQL.with_instructions("Be brief.")
    parent.save(tmp_path / "parent.json")
    script = Script(COUNT)
    other = Parent(shop, lm=script.lm)
    other.load(tmp_path / "parent.json")
    assert (rows(other(QUESTION)), script.requests[0].system) == ([[3]], "Be brief.")
    assert other.sql.settings == Settings(repairs=1, top_k=2)
    assert b"canary" not in files_text(tmp_path)


@pytest.mark.parametrize("inside_parent", [False, True])
def test_a_whole_program_is_saved_with_no_key(shop, keyed, tmp_path, inside_parent):
    options = {"lm": keyed, "exclude": "customer.city"}
    program = Parent(shop, **options) if inside_parent else TextToSQL(shop, **options)
    program.set_lm(keyed)
    program.save(tmp_path / "whole", save_program=True)
    assert b"canary" not in files_text(tmp_path / "whole")
    assert program.get_lm() is keyed
    with dspy.context(lm=Script("SELECT * FROM customer").lm):
        answer = dspy.load(tmp_path / "whole", allow_pickle=True)(QUESTION)
    assert list(answer.rows.columns) == ["id", "name"]
