"""Keep passwords, keys and identity, tax, card and account numbers inside the database.

`verdicts` decides which columns hold them, by `names` and by `patterns` in their cells. `flow`
follows them through a query, and `keeper` puts the two together.
"""

from sorgu.database.secrets.contacts import contact_form
from sorgu.database.secrets.names import is_secret
from sorgu.database.secrets.patterns import MASK, scrub

__all__ = ["MASK", "is_secret", "screened_text"]


def screened_text(text: str) -> str:
    """Free text as a model may see it: secrets masked, and only the form of contact details."""
    return str(contact_form(scrub(text, numbers=True)))
