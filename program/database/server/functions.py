"""The functions that a query may call on a server: those known only to compute a value."""

import re
from collections import Counter
from itertools import pairwise

from sqlglot import Dialect, exp
from sqlglot.tokens import TokenType

from sorgu.errors import RefusedError, UnknownFunctionError

_SYNTAX = """
    all and any array as asof between by case cast cube distinct else escape except exclude exists
    filter from group grouping having ilike in intersect is join lateral like limit not offset on
    or over partition qualify rollup row select sets some then to top try_cast union using values
    when where with within zone apply materialized rlike
"""
_TYPES = """
    binary bit char character datetime datetime2 dec decimal double float int interval nchar number
    numeric nvarchar precision timestamptz varbinary varchar varchar2 varying
"""
_AGGREGATES = """
    any_value approx_count_distinct arg_max arg_min array_agg avg bit_and bit_or bool_and bool_or
    corr count count_big count_if covar_pop covar_samp cume_dist dense_rank every first first_value
    group_concat lag last last_value lead list listagg max max_by median min min_by mode nth_value
    ntile percent_rank percentile_cont percentile_disc quantile quantile_cont quantile_disc rank
    regr_intercept regr_r2 regr_slope row_number std stddev stddev_pop stddev_samp stdev string_agg
    sum var_pop var_samp variance
"""
_NUMBERS = """
    abs acos asin atan atan2 cbrt ceil ceiling cos cot degrees div exp floor greatest least ln log
    log10 log2 mod pi pow power radians rand random round sign sin sqrt tan trunc truncate
    width_bucket coalesce decode if ifnull iif isnull nullif nvl nvl2
"""
_TEXTS = """
    ascii btrim char_length character_length charindex chr concat concat_ws contains convert encode
    ends_with field find_in_set format hex initcap instr lcase left len length levenshtein locate
    lower lpad ltrim md5 mid octet_length overlay position regexp regexp_extract regexp_full_match
    regexp_instr regexp_like regexp_match regexp_matches regexp_replace regexp_split_to_array
    regexp_split_to_table regexp_substr replace reverse right rpad rtrim soundex split_part
    starts_with str_split string_split string_to_array strip_accents strpos substr substring
    substring_index to_number translate trim ucase unaccent upper to_tsvector to_tsquery
    plainto_tsquery websearch_to_tsquery ts_rank match against
"""
_TIMES = """
    add_months adddate age curdate current_date current_time current_timestamp curtime date date_add
    date_bin date_diff date_format date_part date_sub date_trunc dateadd datediff datename datepart
    day dayname dayofmonth dayofweek dayofyear eomonth epoch extract from_unixtime getdate hour
    isodow last_day make_date make_interval make_time make_timestamp makedate minute month monthname
    months_between now quarter sec_to_time second str_to_date strftime strptime subdate time
    time_bucket time_to_sec timediff timestamp timestampadd timestampdiff timezone to_char to_date
    to_days to_timestamp today try_strptime unix_timestamp utc_date utc_timestamp week weekday
    weekofyear year yearweek
"""
_COLLECTIONS = """
    array_contains array_length array_position array_to_string cardinality generate_series
    list_contains list_extract list_value range unnest json_agg json_array json_array_elements
    json_array_elements_text json_array_length json_arrayagg json_build_array json_build_object
    json_contains json_each json_each_text json_extract json_extract_path json_extract_path_text
    json_extract_string json_keys json_length json_object json_object_agg json_object_keys
    json_objectagg json_query json_type json_typeof json_unquote json_valid json_value jsonb_agg
    jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array
    jsonb_build_object jsonb_each jsonb_each_text jsonb_extract_path jsonb_extract_path_text
    jsonb_object_agg jsonb_object_keys jsonb_path_exists jsonb_path_query jsonb_typeof row_to_json
    to_json to_jsonb
"""
SAFE = frozenset(
    " ".join((_SYNTAX, _TYPES, _AGGREGATES, _NUMBERS, _TEXTS, _TIMES, _COLLECTIONS)).split()
)


def check_calls(text: str, tree: exp.Query, dialect: str, sql: str, more: frozenset[str]) -> None:
    """Calls are found by their tokens, since sqlglot gives many functions names of its own."""
    tokens = Dialect.get_or_raise(dialect).tokenize(text)
    calls: Counter[str] = Counter()
    for at, (token, after) in enumerate(pairwise(tokens)):
        if token.token_type == TokenType.TABLE or after.comments:
            raise RefusedError("Only SELECT may read a table.", sql)
        word = token.text.lower()
        if after.token_type != TokenType.L_PAREN:
            continue
        # A schema's own function may have a safe one's name.
        if token.token_type == TokenType.IDENTIFIER or tokens[at - 1].token_type == TokenType.DOT:
            calls[word] += 1
        elif token.token_type not in (TokenType.NUMBER, TokenType.STRING):
            calls.update([word] * (not (SAFE | more).issuperset(re.findall(r"[\w$]+", word))))
    # `name(a, b)` may also list an alias's columns.
    calls -= Counter(a.name.lower() for a in tree.find_all(exp.TableAlias) if a.columns)
    for name in [*calls, *(_dotted_calls(tree) if dialect == "postgres" else ())]:
        raise UnknownFunctionError(f"The function {name} is not known to be safe.", sql)


def _dotted_calls(tree: exp.Query) -> list[str]:
    """PostgreSQL reads `(x).f`, and `x.f` where x is a function's result, as f(x)."""
    names = [dot.name for dot in tree.find_all(exp.Dot)]
    for source in tree.find_all(exp.Table, exp.Unnest, exp.Lateral):
        if isinstance(source.this, exp.Identifier | exp.Subquery):
            continue
        alias = source.args.get("alias")
        own = [column.sql() for column in alias.columns] if alias else []
        names += [
            column.name
            for column in tree.find_all(exp.Column)
            if column.table.lower() in ({source.alias.lower()} if source.alias else SAFE)
            and column.this.sql() not in (*own, "key", "value", "ordinality", "*")
            and column.name != column.table
        ]
    return [name for name in names if name not in SAFE]
