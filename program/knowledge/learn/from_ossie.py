"""Learn from a semantic model in the format of Apache Ossie (Open Semantic Interchange)."""

from collections.abc import Mapping
from typing import Any

import pydantic
from sqlglot import exp

from sorgu.errors import QueryError, misshapen
from sorgu.knowledge.entries import MAX_DESCRIPTION
from sorgu.knowledge.fragments import (
    MisfitError,
    column_node,
    find_column,
    join_text,
    parse_fragment,
)
from sorgu.knowledge.learn.draft import Draft
from sorgu.knowledge.learn.passwords import screened_prose
from sorgu.knowledge.learn.reports import readable
from sorgu.retrievers.catalog import Catalog, Key, Table
from sorgu.retrievers.language.text import fold
from sorgu.sql.parse import write_query

# The specification's SQL dialects, by preference. The others, such as MDX, are not SQL.
_DIALECTS = {
    "ANSI_SQL": "",
    "SNOWFLAKE": "snowflake",
    "DATABRICKS": "databricks",
    "BIGQUERY": "bigquery",
}


class _Context(pydantic.BaseModel):
    instructions: str = ""
    synonyms: list[str] = []


class _Named(pydantic.BaseModel):
    name: str
    description: str | None = None
    ai_context: _Context | str | None = None

    @property
    def context(self) -> _Context:
        given = self.ai_context or ""
        return given if isinstance(given, _Context) else _Context(instructions=given)

    @property
    def text(self) -> str:
        joined = " ".join(filter(None, [self.description, self.context.instructions]))
        screened, _ = screened_prose(joined)
        return " ".join(screened.split())[:MAX_DESCRIPTION]

    def synonyms(self, stored_name: str) -> list[str]:
        names = [self.name.replace("_", " ")] if fold(self.name) != fold(stored_name) else []
        return names + self.context.synonyms


class _Expression(pydantic.BaseModel):
    dialects: list[dict[str, str]]


class _Field(_Named):
    expression: _Expression
    dimension: dict[str, Any] | None = None

    def tree(self) -> exp.Expr:
        written = {form.get("dialect"): form.get("expression") for form in self.expression.dialects}
        for name, dialect in _DIALECTS.items():
            if text := written.get(name):
                return parse_fragment(text, dialect)
        raise MisfitError("it has no expression in SQL")


class _Dataset(_Named):
    source: str
    fields: list[_Field] = []


class _Relationship(_Named):
    many: str = pydantic.Field(alias="from")
    to: str
    from_columns: list[str]
    to_columns: list[str]


class _Model(_Named):
    datasets: list[_Dataset]
    relationships: list[_Relationship] = []
    metrics: list[_Field] = []


class OssieReader:
    def __init__(self, source: str, content: Mapping[str, Any], catalog: Catalog, dialect: str):
        try:
            self._model = _Model.model_validate(content)
        except pydantic.ValidationError as error:
            raise misshapen(source, error) from None
        self._source, self._catalog, self._dialect = source, catalog, dialect
        self._datasets = {fold(dataset.name): dataset for dataset in self._model.datasets}

    def learn(self, draft: Draft) -> None:
        instructions, _ = screened_prose(self._model.context.instructions)
        if instructions:
            draft.add(("instructions", instructions), self._source)
        for dataset in self._model.datasets:
            with draft.skipping(f"{self._source}, dataset {dataset.name}"):
                self._learn_dataset(dataset, draft)
        for relationship in self._model.relationships:
            with draft.skipping(f"{self._source}, relationship {relationship.name}"):
                self._learn_relationship(relationship, draft)
        for metric in self._model.metrics:
            with draft.skipping(f"{self._source}, metric {metric.name}"):
                self._learn_metric(metric, draft)

    def _learn_dataset(self, dataset: _Dataset, draft: Draft) -> None:
        table, dates = self._table(dataset.name), []
        for field in dataset.fields:
            with draft.skipping(f"{self._source}, field {dataset.name}.{field.name}"):
                tree = field.tree()
                if isinstance(tree, exp.Column):
                    name = find_column(table, tree.name)
                    path = "tables", table.name, "columns", name
                    synonyms = field.synonyms(name)
                    draft.add(path, self._source, description=field.text, synonyms=synonyms)
                    if (field.dimension or {}).get("is_time"):
                        dates.append(name)
                else:
                    formula = self._written(self._on_table(tree, table))
                    draft.replace(
                        ("terms", readable(field.name) or field.name),
                        self._source,
                        description=f"{formula}. {field.text}".strip(),
                        synonyms=field.context.synonyms,
                        tables=[table.name],
                    )
        draft.add(
            ("tables", table.name),
            self._source,
            description=dataset.text,
            synonyms=dataset.synonyms(table.local),
            main_date=dates[0] if dates else "",
        )

    def _learn_relationship(self, relationship: _Relationship, draft: Draft) -> None:
        if not 0 < len(relationship.from_columns) == len(relationship.to_columns):
            raise MisfitError("from_columns and to_columns must be equally long")
        many, one = relationship.many, relationship.to
        key = Key(
            self._table(many).name,
            tuple(self._field(many, name).name for name in relationship.from_columns),
            self._table(one).name,
            tuple(self._field(one, name).name for name in relationship.to_columns),
        )
        on = join_text(key, self._catalog, self._dialect)
        draft.add(("tables", key.table, "joins", on), self._source)

    def _learn_metric(self, metric: _Field, draft: Draft) -> None:
        def stored(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            formula = self._field(node.table or self._only_holder(node.name), node.name)
            return exp.Paren(this=formula) if isinstance(formula, exp.Binary) else formula

        tree = metric.tree().transform(stored)
        is_lone = len(self._datasets) == 1 and not tree.find(exp.Column)  # COUNT(*)
        draft.replace(
            ("metrics", metric.name.replace("_", " ")),
            self._source,
            description=metric.text,
            synonyms=metric.context.synonyms,
            tables=[self._table(name).name for name in self._datasets] if is_lone else [],
            sql=self._written(tree),
        )

    def _only_holder(self, name: str) -> str:
        holders = [
            dataset.name
            for dataset in self._model.datasets
            if len(self._datasets) == 1 or any(fold(f.name) == fold(name) for f in dataset.fields)
        ]
        if len(holders) != 1:
            raise MisfitError(f"{name} needs its dataset, as in dataset.{name}")
        return holders[0]

    def _table(self, dataset: str) -> Table:
        if fold(dataset) not in self._datasets:
            raise MisfitError(f"the model has no dataset {dataset}")
        source = self._datasets[fold(dataset)].source
        *places, name = [part.strip('"`[] ') for part in source.split(".")]
        table = self._catalog.table(name, places[-1]) if places else None
        table = table or self._catalog.table(name)
        if not table or len(source.split()) > len(table.name.split()):
            raise MisfitError(f"the source of {dataset} is not a table here")
        return table

    def _field(self, dataset: str, name: str) -> exp.Expr:
        """A dataset's field over stored columns. A name that is no field is taken for a column."""
        table = self._table(dataset)
        fields = [f for f in self._datasets[fold(dataset)].fields if fold(f.name) == fold(name)]
        return self._on_table(fields[0].tree() if fields else exp.column(name), table)

    def _on_table(self, tree: exp.Expr, table: Table) -> exp.Expr:
        def placed(node: exp.Expr) -> exp.Expr:
            if isinstance(node, exp.Column):
                return column_node(table, find_column(table, node.name), self._dialect)
            return node

        return tree.transform(placed)

    def _written(self, tree: exp.Expr) -> str:
        try:
            return write_query(tree, self._dialect, comments=False)
        except QueryError as error:
            raise MisfitError(str(error)) from None
