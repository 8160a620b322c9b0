"""Which fields has the owner added? Each is a setting of a source, `NAME=SELECTOR`, and no row of the table."""

from scova.fields.field import Facet
from scova.fields.table import FACETS, FILTERS
from scova.fields.values import value_as_typed

NAME = r"[^\W\d_][\w-]{0,39}"


def own_column(name: str) -> str:
    """Where its values are kept, apart from the table's. The owner's `category` takes the place of the page's."""
    return name if name in FILTERS else f"own:{name}"


def facet_named(name: str) -> Facet:
    """One of the table's, and else one of the owner's."""
    return FACETS.get(name) or Facet(name, name, name.replace("_", " ").replace("-", " ").capitalize(), value_as_typed)
