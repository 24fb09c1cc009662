"""What the guard must know of each engine: one record for each.

Facts that matter only for writing SQL are in `sorgu.sql.dialects`.
"""

from dataclasses import dataclass

from sorgu.database import functions

_TEXT = r"'(?:[^']|'')*'"
_NAME = r'"(?:[^"]|"")*"'
_BACKTICKED = r"`(?:[^`]|``)*`"
_ESCAPED_TEXT = r"'(?:[^'\\]|''|\\.)*'"
_ESCAPED_IN_DOUBLE_QUOTES = r'"(?:[^"\\]|""|\\.)*"'
_BRACKETED = r"\[(?:[^\]]|\]\])*\]"
_DOLLAR_QUOTED = r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)"
_AS_POSTGRES = (rf"(?<![\w$])[eE]{_ESCAPED_TEXT}", _TEXT, _NAME, _DOLLAR_QUOTED)
_BLOCK_COMMENT = r"/\*.*?\*/"


@dataclass(frozen=True, kw_only=True)
class Rules:
    """The defaults suit standard SQL, and an engine of which nothing more is known."""

    quoted: tuple[str, ...] = (_TEXT, _NAME, _BACKTICKED)  # how texts and names are delimited
    comments: tuple[str, ...] = (r"--[^\r\n]*", _BLOCK_COMMENT)
    functions: frozenset[str] = functions.COMMON
    barred_words: frozenset[str] = frozenset()  # that run a command where sqlglot sees a name
    harmless_hints: frozenset[str] = frozenset()
    row_ids: frozenset[str] = frozenset()  # columns that every table has and `*` leaves out
    row_number: str = ""  # the row id to seek by, on a server whose ids count the rows
    has_limit_clause: bool = False
    recursion_needs_keyword: bool = False  # else a CTE's name means the CTE inside it too
    double_quotes_hold_text: bool = False
    has_row_values: bool = False  # a table's name, as a value, is its whole row
    dots_call_functions: bool = False  # x.f may mean f(x)
    bare_names_are_lower_case: bool = False
    readers_block_writers: bool = False  # for as long as the file is open
    system_tables: frozenset[str] = frozenset()  # that may be read while nothing is hidden
    retyped_text: str = "{}"  # makes an expression compare as a text column would
    in_takes_table: bool = False  # x IN name


_RULES = {
    "sqlite": Rules(
        row_ids=frozenset({"rowid", "_rowid_", "oid"}),
        has_limit_clause=True,
        system_tables=frozenset({"sqlite_master", "sqlite_schema", "sqlite_sequence"}),
        retyped_text="CAST({} AS TEXT)",
        in_takes_table=True,
    ),
    "postgres": Rules(
        quoted=_AS_POSTGRES,
        functions=functions.COMMON | functions.POSTGRES,
        row_ids=frozenset({"ctid"}),
        has_limit_clause=True,
        recursion_needs_keyword=True,
        has_row_values=True,
        dots_call_functions=True,
        bare_names_are_lower_case=True,
    ),
    "mysql": Rules(
        quoted=(_ESCAPED_TEXT, _ESCAPED_IN_DOUBLE_QUOTES, _BACKTICKED),
        comments=(r"--(?=\s|$)[^\n]*", r"#[^\n]*", _BLOCK_COMMENT),
        functions=functions.COMMON | functions.MYSQL,
        barred_words=frozenset({"procedure"}),
        row_ids=frozenset({"_rowid"}),
        has_limit_clause=True,
        recursion_needs_keyword=True,
        double_quotes_hold_text=True,
    ),
    "duckdb": Rules(
        quoted=_AS_POSTGRES,
        functions=functions.COMMON | functions.DUCKDB,
        barred_words=frozenset({"describe", "show", "summarize"}),
        row_ids=frozenset({"rowid"}),
        has_limit_clause=True,
        row_number="rowid",
        has_row_values=True,
        readers_block_writers=True,
        recursion_needs_keyword=True,
    ),
    "trino": Rules(
        functions=functions.COMMON | functions.TRINO,
        has_limit_clause=True,
        recursion_needs_keyword=True,
    ),
    "tsql": Rules(
        quoted=(_TEXT, _NAME, _BRACKETED),
        functions=functions.COMMON | functions.SQL_SERVER,
        # T-SQL needs no semicolon between statements, so `SELECT 1 SHUTDOWN` is two of them.
        barred_words=frozenset(
            "alter backup begin break bulk checkpoint close commit continue create dbcc deallocate "
            "declare delete deny drop exec execute goto grant insert kill merge open option print "
            "raiserror readtext reconfigure restore return revert revoke rollback save set setuser "
            "shutdown truncate update updatetext use waitfor while writetext".split()
        ),
        harmless_hints=frozenset({"nolock"}),
    ),
    "oracle": Rules(row_ids=frozenset({"rowid"})),
}


def rules_for(dialect: str) -> Rules:
    return _RULES.get(dialect) or Rules()
