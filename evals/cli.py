"""The `sorgu-eval` command. Heavy modules are imported inside the commands."""

import json
import sys
import tempfile
from dataclasses import asdict
from itertools import cycle
from pathlib import Path
from typing import Annotated

import typer

from sorgu.errors import InputError
from sorgu.evals.options import (
    By,
    Databases,
    Field,
    File,
    Out,
    Questions,
    Rows,
    Rule,
    Threads,
    Variant,
)
from sorgu.evals.printing import as_text, print_summary
from sorgu.interfaces import options
from sorgu.interfaces.building import Model
from sorgu.interfaces.options import with_groups

app = options.new_app("Measure and improve text-to-SQL on questions with gold SQL.")


@app.command()
@with_groups
def retrieval(
    questions: Questions,
    variant: Variant,
    translate: Annotated[bool, typer.Option("--translate", help="Use the model too.")] = False,
    out: Out = None,
    as_json: options.Json = False,
) -> None:
    """Score the tables and values that retrieval finds."""
    experiment, examples = variant.experiment(), questions.load()
    with tempfile.TemporaryDirectory() as scratch:
        records = experiment.retrieve(examples, out or Path(scratch), translate=translate)
    about = {"embedder": experiment.build().indexes.embedder.name}
    print_summary(records, len(examples), about, as_json)


@app.command()
@with_groups
def run(
    questions: Questions,
    variant: Variant,
    rule: Rule = "spider",
    by: By = None,
    min_ex: Annotated[
        float | None, typer.Option(min=0, max=1, help="Exit with 1 if EX is lower.")
    ] = None,
    threads: Threads = None,
    out: Out = None,
    as_json: options.Json = False,
) -> None:
    """Answer the questions and score the results."""
    experiment = variant.experiment()
    examples = questions.load()
    folder, records = experiment.answer(examples, out, rule=rule, threads=threads)
    about = {"model": experiment.lm().model, "run": str(folder)}
    print_summary(records, len(examples), about, as_json, by or ())
    if min_ex is not None and (len(records) < len(examples) or records.ex.mean() < min_ex):
        print(f"The run does not reach an EX of {min_ex:g} on all questions.", file=sys.stderr)
        raise typer.Exit(1)


@app.command()
@with_groups
def peers(
    questions: Questions,
    model: Model,
    peer: Annotated[list[str] | None, typer.Option(help="plain, llamaindex, vanna.")] = None,
    handbook: Annotated[Path | None, typer.Option(help="Prose for plain's prompt.")] = None,
    rule: Rule = "spider",
    threads: Threads = None,
    out: Annotated[Path | None, typer.Option(help="Holds a folder for each peer.")] = None,
    as_json: options.Json = False,
) -> None:
    """Run one plain prompt, LlamaIndex and Vanna with the same model, questions and scorer."""
    from sorgu.evals import peers
    from sorgu.evals.experiment import Experiment
    from sorgu.textfile import read_text

    experiment = Experiment(**asdict(model))
    examples, lm = questions.load(), experiment.lm()
    prose = read_text(handbook) if handbook else ""
    systems = {name: peers.peer(name, lm, handbook=prose) for name in peer or peers.PEERS}
    for name, system in systems.items():
        folder, records = experiment.answer(
            examples, out and out / name, rule=rule, threads=threads, peer=(name, system)
        )
        about = {"peer": name, "model": lm.model, "run": str(folder)}
        print_summary(records, len(examples), about, as_json)


@app.command()
@with_groups
def ablate(
    questions: Questions,
    model: Model,
    study: Annotated[list[str] | None, typer.Option(help="By default the published ones.")] = None,
    embedder: Annotated[list[str] | None, typer.Option(help="Others to compare.")] = None,
    answer: Annotated[bool, typer.Option("--answer", help="Score EX in every study.")] = False,
    preset: options.Preset = None,
    out: Annotated[Path, typer.Option(help="Give it again to resume.")] = Path("runs/ablations"),
    as_json: options.Json = False,
) -> None:
    """Vary one thing at a time, starting from the enriched preset."""
    from sorgu.evals.ablate import ablate
    from sorgu.evals.experiment import Experiment

    base = Experiment(**asdict(model), preset=preset)
    table = ablate(base, questions.load(), out, study or (), embedder or (), answer=answer)
    shown = ["study", "variant", "questions", "f1", "complete", "context_size", "ex", "seconds"]
    print(table.to_json(orient="records") if as_json else as_text(table.filter(shown)))


@app.command()
@with_groups
def bench(
    model: Model,
    file: Annotated[
        Path | None, typer.Argument(help="Questions, for answers and indexing.")
    ] = None,
    databases: Databases = "",
    question_field: Field = None,
    rows: Rows = ":",
    rule: Rule = "spider",
    part: Annotated[list[str] | None, typer.Option(help="By default, all that can run.")] = None,
    count: Annotated[int, typer.Option(min=1, max=200, help="Questions for each interface.")] = 8,
    tables: Annotated[int, typer.Option(min=12, max=5000, help="In the large database.")] = 600,
    out: Annotated[Path, typer.Option(help="The runs of the part answers.")] = Path("runs/bench"),
    as_json: options.Json = False,
) -> None:
    """Time each interface beside the peers, and retrieval and indexing as the database grows."""
    from sorgu.evals.bench import bench
    from sorgu.evals.experiment import Experiment

    if file and not databases:
        raise InputError("A file of questions needs --databases.")
    examples = Questions(file, databases, question_field, rows).load() if file else []
    experiment = Experiment(**asdict(model))
    figures = bench(
        experiment, examples, part or (), count=count, tables=tables, out=out, rule=rule
    )
    for name, (case, measure, value) in figures:
        record = {"part": name, "case": case, "measure": measure, "value": value}
        shown = "cannot answer" if value is None else f"{round(value, 3):g}"
        print(
            json.dumps(record) if as_json else f"{name:12}{case:32}{measure:36}{shown}", flush=True
        )


@app.command()
def compare(
    first: Path,
    second: Path,
    measure: Annotated[str, typer.Option(help="ex, f1, seconds or another measure.")] = "ex",
    as_json: options.Json = False,
) -> None:
    """Show how much the second run gains on the first, question by question."""
    from sorgu.evals.runs import read_run
    from sorgu.evals.stats import compare

    result = compare(read_run(first)[1], read_run(second)[1], measure)
    print(json.dumps(result) if as_json else "\n".join(f"{k:12}{v}" for k, v in result.items()))


@app.command()
def report(
    folders: Annotated[list[Path], typer.Argument(help="Runs, or folders that hold runs.")],
    by: By = None,
    language: Annotated[str, typer.Option(help="Of the page: en or tr.")] = "en",
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
) -> None:
    """Print tables for runs, and write one self-contained HTML page."""
    from sorgu.evals.report import find_runs, overview, page

    runs = find_runs(folders)
    print(as_text(overview(runs)))
    for run in (run for run in runs if not run.study):
        tables = [*map(run.by_column, by or ()), run.by_database(), run.by_table_count()]
        print(f"\n{run.name}", *map(as_text, tables), sep="\n\n")
    out.write_text(page(runs, language, by or ()), encoding="utf-8")
    print(f"\nWrote {out}.")


@app.command()
@with_groups
def optimize(
    questions: Questions,
    variant: Variant,
    optimizer: Annotated[str, typer.Option(help="bootstrap, mipro, gepa, labelled.")] = "bootstrap",
    teacher: Annotated[str | None, typer.Option(help="A stronger model to learn from.")] = None,
    demos: Annotated[int, typer.Option(min=0, help="To keep, at most.")] = 50,
    budget: Annotated[int, typer.Option(min=1, help="Answers that compiling may try.")] = 150,
    holdout: Annotated[float, typer.Option(min=0, max=0.9, help="The share kept unseen.")] = 0.3,
    rule: Rule = "spider",
    english_field: Annotated[str | None, typer.Option(help="For translation demos.")] = None,
    out: Annotated[Path, typer.Option(help="The program to write.")] = Path("compiled.json"),
    as_json: options.Json = False,
) -> None:
    """Compile better instructions and demos, and measure them on unseen questions."""
    from sorgu.evals.compiling.job import Job
    from sorgu.evals.compiling.optimizers import Recipe
    from sorgu.models.choose import choose_lm

    # A teacher without a provider's prefix is another model on the same server.
    is_elsewhere = not teacher or "/" in teacher or teacher.startswith("batch:")
    tutor = choose_lm(teacher, None if is_elsewhere else variant.api_base) if teacher else None
    recipe = Recipe(optimizer, teacher=tutor, demos=demos, budget=budget, rule=rule)
    job = Job(variant.experiment().build(), recipe, questions.load(english_field), holdout, out)
    print(f"Expect about {job.expected_calls():,} model calls.", file=sys.stderr)
    result = job.run()
    print(json.dumps(result) if as_json else f"{result['verdict']}\nModel: {result['model']}.")


@app.command()
def fit(
    file: File,
    databases: Databases,
    question_field: Annotated[list[str] | None, typer.Option(help="One or more columns.")] = None,
    rows: Annotated[list[str] | None, typer.Option(help="A slice for each column.")] = None,
    embedder: options.Embedder = None,
    without: Annotated[list[str] | None, typer.Option(help="A part to leave out.")] = None,
    plans: Annotated[
        bool, typer.Option("--plans", help="Fit the plans' ranking and confidence, not the links.")
    ] = False,
    rule: Rule = "workplace",
    glossary: options.Glossary = None,
    weights: options.Weights = None,
    out: Annotated[Path, typer.Option(help="The weights to write.")] = Path("weights.json"),
) -> None:
    """Fit the scoring weights to your embedder or your questions. No neural weight changes."""
    from sorgu.evals.experiment import Experiment
    from sorgu.evals.fit import fit_links, write_weights
    from sorgu.evals.fit_plans import fit_plans

    program = Experiment(embedder=embedder, weights=weights, glossary=glossary).build()
    parts = zip(question_field or [""], cycle(rows or [":"]), strict=False)
    examples = [example for part in parts for example in Questions(file, databases, *part).load()]
    if plans:
        write_weights(out, fit_plans(program, examples, rule))
    else:
        answerable = [example for example in examples if example.query]
        write_weights(out, fit_links(program, answerable, without or ()))
    print(f"Wrote {out}.")


@app.command()
def prepare(
    spider: Annotated[Path, typer.Argument(help="Spider's dev.json or train_spider.json.")],
    turspider: Annotated[Path, typer.Argument(help="TURSpider's file for the same split.")],
    databases: Annotated[Path | None, typer.Option(help="To run the gold queries too.")] = None,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("questions.jsonl"),
) -> None:
    """Pair TURSpider's Turkish questions with Spider's English rows."""
    from sorgu.evals.prepare import prepare

    written, dropped = prepare(spider, turspider, out, databases)
    print(f"Wrote {written} questions to {out}; {dropped} were left out.")


def main() -> None:
    options.run_app(app)
