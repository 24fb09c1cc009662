import pytest

from sorgu import TextToSQL
from sorgu.methods.assisted.candidate import Candidate
from sorgu.methods.assisted.link_features import Signs
from sorgu.methods.assisted.mend import mend
from sorgu.methods.assisted.revise.conform import conform
from sorgu.methods.assisted.revise.edits import edits
from sorgu.methods.assisted.revise.parts import Parts
from sorgu.methods.assisted.revise.sketch import sketch
from sorgu.methods.assisted.revise.writing import Writer
from sorgu.methods.assisted.run_candidates import Trial
from sorgu.methods.assisted.solve import linked
from sorgu.sql.parse import parse_query
from sorgu.sql.usage import usage
from tests.support import execute

KEPT = [
    "SELECT DISTINCT city FROM customer WHERE name <> 'Ada' OR name LIKE '%a%'",
    "SELECT city, count(*) FROM customer GROUP BY city HAVING count(*) >= 2",
    "SELECT name FROM customer c JOIN sale s ON c.id = s.customer_id ORDER BY qty DESC LIMIT 2",
    "SELECT count(DISTINCT product_id), max(qty) FROM sale WHERE qty BETWEEN 1 AND 5",
]


def tried(path, question, sql, logprob):
    asked, task = linked(TextToSQL(path).read(question))
    trial = Trial(asked.database, asked.settings, task)
    attempts = trial.attempts([Candidate(sql, sql, logprob=logprob)])
    return attempts, trial.best(attempts)


def read(sql, task):
    tree = parse_query(sql, "sqlite")
    return sketch(tree, usage(tree, task.catalog), task.catalog)


def test_a_doubtful_query_gains_the_filter_that_it_lacks(shop):
    question = "List the names of the customers in Ankara"
    _, best = tried(shop, question, "SELECT name FROM customer", -6.0)
    assert (best.revised, best.result.records) == (True, [("Ada",)])


def test_a_sure_query_is_not_revised(shop):
    attempts, _ = tried(shop, "List the customers' names", "SELECT name FROM customer", -0.1)
    assert len(attempts) == 1


@pytest.mark.parametrize("sql", KEPT)
def test_a_sketch_keeps_the_meaning_of_its_query(shop, sql):
    _, task = linked(TextToSQL(shop).read("Which customers bought what?"))
    written = mend(Writer(task).sql(read(sql, task)), task)
    assert task.database.run(written).records == task.database.run(sql).records


def test_every_sketch_runs_and_is_scored_as_its_sql_would_be(shop):
    _, task = linked(TextToSQL(shop).read("Which customers in İzmir or Ankara bought more than 4?"))
    parts, writer, checked = Parts(Signs(task, [])), Writer(task), 0
    seeds = [read(sql, task) for sql in KEPT]
    shapes = sorted(task.links.shapes, key=task.links.shapes.get)[-60:]
    sketches = [each for seed in seeds for each in edits(seed, parts)]
    for each in sketches + [conform(seeds[2], shape, parts) for shape in shapes]:
        if each.is_whole and (tables := writer.tables(each)):
            task.database.run(sql := mend(writer.sql(each), task))
            if not each.absent and each.connective != "intersect":
                own, real = each.usage(tables[0]), usage(parse_query(sql, "sqlite"), task.catalog)
                assert (own.tables, own.roles, own.outputs, own.operations) == (
                    (real.tables, real.roles, real.outputs, real.operations)
                ), sql
                checked += 1
    assert checked > 50


def test_a_null_key_does_not_hide_the_rows_with_no_match(shop):
    execute(
        shop, "INSERT INTO customer VALUES (4, 'Ece', 'Rize'); INSERT INTO sale (qty) VALUES (1)"
    )
    _, task = linked(TextToSQL(shop).read("Which customers have no sales?"))
    sql = Writer(task).sql(read("SELECT name FROM customer", task)._replace(absent="sale"))
    assert task.database.run(mend(sql, task)).records == [("Ece",)]
