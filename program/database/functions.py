"""The functions that a query may call on a server: those known only to compute a value.

None of them reads a table, a file or a setting, waits, or calls a function that a text names.
"""

_SYNTAX = """
    all and any array as asof between by case cast cube distinct else escape except exclude exists
    filter from group grouping having ilike in intersect is join lateral like limit not offset on
    or over partition qualify rollup row select sets some then to top try_cast union using values
    when where with within zone apply materialized rlike both first for leading next overlaps
    range rows similar symmetric trailing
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

_POSTGRES = """
    acosd acosh array_append array_cat array_dims array_fill array_lower array_ndims
    array_positions array_prepend array_remove array_replace array_to_json array_upper asind asinh
    atan2d atand atanh bernoulli bit_count bit_length bit_xor bool boolean clock_timestamp
    convert_from convert_to cosd cosh daterange difference factorial float4 float8 gcd
    gen_random_uuid generate_subscripts host int2 int4 int4range int8 int8range isempty isfinite
    json_strip_nulls json_to_record json_to_recordset jsonb_insert jsonb_object
    jsonb_path_match jsonb_path_query_array jsonb_path_query_first jsonb_pretty jsonb_set
    jsonb_strip_nulls jsonb_to_record jsonb_to_recordset justify_days justify_hours
    justify_interval lcm localtime localtimestamp lower_inc lower_inf make_timestamptz min_scale
    normalize num_nonnulls num_nulls numrange phraseto_tsquery quote_ident quote_literal
    quote_nullable range_agg range_merge regexp_count regr_avgx regr_avgy regr_count regr_sxx
    regr_sxy regr_syy repeat repeatable scale setweight sha224 sha256 sha384 sha512 similarity sind
    sinh statement_timestamp string_to_table system tand tanh text to_ascii to_hex
    transaction_timestamp trim_array trim_scale ts_headline ts_rank_cd tsrange tstzrange upper_inc
    upper_inf word_similarity
"""
_MYSQL = """
    addtime bin bit_count bit_length bit_xor columns conv convert_tz crc32 elt export_set
    from_base64 from_days get_format inet_aton inet_ntoa insert json_array_append json_compact
    json_contains_path json_depth json_exists json_insert json_merge_patch json_merge_preserve
    json_overlaps json_pretty json_quote json_remove json_replace json_search json_set json_table
    localtime localtimestamp make_set maketime microsecond natural_sort_key oct of ord period_add
    period_diff quote repeat sformat sha sha1 sha2 space st_distance st_distance_sphere st_x st_y
    point strcmp subtime sysdate time_format to_base64 to_seconds unhex utc_time xor
"""
_DUCKDB = """
    acosh ago approx_quantile approx_top_k arbitrary arg_max_null arg_min_null argmax argmin
    array_append array_cat array_concat array_distinct array_extract array_filter array_has
    array_has_all array_has_any array_indexof array_intersect array_prepend array_reverse
    array_slice array_sort array_transform array_unique asinh atanh bar base64 bernoulli bin
    bit_count bit_length bit_xor century columns cosh count_star countif current_localtimestamp
    damerau_levenshtein datesub datetrunc days_in_month decade element_at entropy epoch_ms epoch_us
    equi_width_bins even factorial favg fdiv flatten fmod format_bytes from_json fsum gcd
    generate_subscripts geomean geometric_mean get_current_timestamp hamming hash
    histogram isfinite isinf isnan isoyear jaccard jaro_similarity jaro_winkler_similarity json
    json_exists json_group_array json_group_object json_merge_patch json_pretty json_structure
    json_transform json_tree julian kahan_sum kurtosis kurtosis_pop lcm list_any_value list_append
    list_avg list_cat list_concat list_count list_distinct list_element list_filter list_first
    list_has list_has_all list_has_any list_indexof list_intersect list_last list_max list_median
    list_min list_mode list_position list_prepend list_reduce list_reverse list_reverse_sort
    list_slice list_sort list_sum list_transform list_unique list_zip mad make_timestamptz map
    map_entries map_extract map_from_entries map_keys map_values mean microsecond millisecond
    nfc_normalize nulls ord pivot prefix printf product regexp_escape regexp_extract_all
    regr_avgx regr_avgy regr_count regr_sxx regr_sxy regr_syy rename repeat repeatable reservoir
    round_even roundbankers sem sha1 sha256 sinh skewness split str_split_regex string_split_regex
    strlen struct struct_extract struct_pack suffix system tanh to_hex to_hours to_minutes
    to_months to_quarters to_seconds to_weeks to_years transaction_timestamp typeof unicode unpivot
    url_decode url_encode wavg weighted_avg xor
"""
_TRINO = """
    all_match any_match approx_distinct approx_percentile arbitrary array_distinct array_except
    array_intersect array_join array_max array_min array_remove array_sort array_union at_timezone
    bitwise_and bitwise_or codepoint current_timezone date_parse day_of_month day_of_week
    day_of_year dow doy element_at flatten format_datetime format_number from_iso8601_date
    from_iso8601_timestamp geometric_mean hamming_distance histogram is_finite is_nan
    json_array_contains json_exists json_extract_scalar json_format json_parse json_size kurtosis
    last_day_of_month levenshtein_distance map map_agg map_entries map_keys map_values millisecond
    none_match normalize parse_datetime reduce regexp_count regexp_extract_all regexp_position
    regexp_split sequence skewness slice split to_iso8601 to_unixtime transform try typeof
    url_extract_host url_extract_parameter url_extract_path week_of_year with_timezone year_of_week
    yow zip
"""
_SQL_SERVER = """
    approx_percentile_cont approx_percentile_disc atn2 binary_checksum checksum checksum_agg choose
    datalength date_bucket datediff_big datefromparts datetime2fromparts datetimefromparts
    datetimeoffset datetimeoffsetfromparts datetrunc difference getutcdate grouping_id isdate isjson
    isnumeric json_path_exists openjson parse parsename patindex pivot quotename replicate
    smalldatetimefromparts space square stdevp str string_escape stuff switchoffset sysdatetime
    sysdatetimeoffset sysutcdatetime timefromparts todatetimeoffset try_convert try_parse unicode
    unpivot var varp
"""


def _names(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())


COMMON = _names(_SYNTAX, _TYPES, _AGGREGATES, _NUMBERS, _TEXTS, _TIMES, _COLLECTIONS)
POSTGRES, MYSQL, DUCKDB = _names(_POSTGRES), _names(_MYSQL), _names(_DUCKDB)
TRINO, SQL_SERVER = _names(_TRINO), _names(_SQL_SERVER)
