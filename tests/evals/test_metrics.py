import dspy
import pandas as pd
import pytest

from sorgu import TextToSQL
from sorgu.evals import metrics, stats
from tests.support import Script, execute


def score(shop, gold, sql, metric=metrics.execution_accuracy, **fields):
    example = dspy.Example(database=str(shop), query=gold, tables=["sale"])
    return metric(example, dspy.Prediction(sql=sql, **fields))


def test_order_counts_only_when_the_gold_sorts(shop):
    backwards = "SELECT qty FROM sale ORDER BY qty DESC"
    assert score(shop, "SELECT qty FROM sale", backwards) == 1
    assert score(shop, "SELECT * FROM (SELECT qty FROM sale ORDER BY qty)", backwards) == 1
    assert score(shop, "SELECT qty FROM sale ORDER BY qty", backwards) == 0


def test_birds_rule_is_an_option(shop):
    pair = "SELECT DISTINCT city FROM customer", "SELECT city FROM customer"
    assert (score(shop, *pair), score(shop, *pair, metrics.bird_accuracy)) == (0, 1)


def test_no_answer_never_matches_an_empty_gold(shop):
    empty, before = "SELECT 1 WHERE 0", shop.read_bytes()
    assert score(shop, empty, empty, status="empty") == 1
    assert score(shop, empty, empty, status="failed") == 0
    assert [score(shop, empty, sql) for sql in (None, "nope", "DELETE FROM sale")] == [0, 0, 0]
    assert shop.read_bytes() == before


def test_scoring_uses_the_rows_past_the_cut(shop):
    execute(
        shop,
        "WITH n(i) AS (SELECT 20 UNION ALL SELECT i + 1 FROM n LIMIT 12000) "
        "INSERT INTO sale SELECT 1, 1, i FROM n",
    )
    gold = dspy.Example(database=str(shop), query="SELECT qty FROM sale")
    for sql, expected in [(gold.query, 1), ("SELECT min(qty, 11000) FROM sale", 0)]:
        answer = TextToSQL(shop, lm=Script(sql).lm, preset="standard")("List every sale")
        assert (answer.truncated, metrics.execution_accuracy(gold, answer)) == (True, expected)


def test_the_published_example_of_table_scores():
    gold = dspy.Example(tables=["city", "country"])
    found = dspy.Prediction(tables=["City", "address", "country"], context=["city"])
    scores = {name: metric(gold, found) for name, metric in metrics.RETRIEVAL.items()}
    expected = {"precision": 2 / 3, "recall": 1, "f1": 0.8, "complete": 0, "context_size": 1}
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize("metric", [metrics.sql_similarity, metrics.table_similarity])
def test_similarities(shop, metric):
    gold = "SELECT qty FROM sale"
    assert score(shop, gold, gold, metric) == pytest.approx(1)
    assert (
        score(shop, gold, None, metric)
        == 0
        < score(shop, gold, "SELECT 1 FROM product", metric)
        < 0.9
    )


def test_a_metric_works_in_dspy_evaluate(examples, gold):
    from tests.support import question_in

    program = TextToSQL(lm=Script(lambda request: gold[question_in(request)]).lm)
    result = dspy.Evaluate(devset=examples, metric=metrics.execution_accuracy, num_threads=4)(
        program
    )
    assert [e.question for e, _, right in result.results if not right] == []


def test_intervals_and_paired_comparison():
    first = pd.DataFrame({"row": range(100), "db_id": "d", "query": "q", "ex": [0.0, 1.0] * 50})
    second = first.assign(ex=[1.0] * 20 + [0.0, 1.0] * 40)
    assert stats.interval(first.ex) == pytest.approx((0.4, 0.6), abs=0.02)
    result = stats.compare(first, second.iloc[::-1])
    assert (result["difference"], result["higher"], result["lower"]) == (0.1, 10, 0)
    assert result["interval"][0] > 0  # although the two runs' own intervals overlap


def test_the_summary_leaves_out_empty_golds():
    records = pd.DataFrame(
        {"ex": [1, 1, 0], "gold_empty": [True, False, False], "confidence": None}
    )
    summary = stats.summarise(records)
    assert (summary["ex"], summary["ex_nonempty"]) == (0.6667, 0.5)
