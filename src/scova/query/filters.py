"""What does the value after a filter's prefix, or after `sort:`, put in the query?

Each function raises ValueError with advice, and the parser adds the column.
"""

from scova.errors import Message
from scova.fields.own import own_column
from scova.fields.readers import one_of_labels
from scova.fields.table import ALPHABETICAL_ORDERS, FILTERS, ORDERS, SORTED_BY
from scova.query.tree import Node, Or


def read_filter(prefix: str, value: str) -> Node:
    """A prefix that the table lacks is one of the owner's fields."""
    if (field := FILTERS.get(prefix)) is None:
        return one_of_labels(own_column(prefix), value)
    read = field.filters[prefix](field.name, value)
    return Or(tuple(read)) if isinstance(read, list) else read


def read_order(value: str) -> tuple[str, bool]:
    """The order, and whether it is the reverse of its usual direction."""
    order, dash, direction = value.lower().partition("-")
    if order not in ORDERS or (dash and direction not in ("asc", "desc")):
        orders = ", ".join(SORTED_BY)
        raise ValueError(Message("use {orders} or relevance; add -asc or -desc for the direction", orders=orders))
    unusual_direction = "desc" if order in ALPHABETICAL_ORDERS else "asc"
    return order, order != "relevance" and direction == unusual_direction
