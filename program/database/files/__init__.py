"""Spreadsheets, CSV and Parquet files as a database.

A file is cut into cells (`grids`), its tables are found among titles and totals (`layout`,
`blocks`, `totals`, `parents`), each column is given a type (`readings`, `values`, `conventions`,
`columns`), and all is loaded into DuckDB (`backend`).
"""
