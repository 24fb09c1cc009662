"""How a result is shown to a person: its headers, formats and chart. Nothing here runs a query."""
