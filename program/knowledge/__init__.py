"""What a firm knows about its data: its glossary and its remembered queries."""
