"""What is known of a page or file besides its text?

Storage, filters, facets, orders, a hit's JSON and the description of the API all follow from `FIELDS`. To add a field,
add a row and raise `LAYOUT`. To show it in hits, give `search.results.Hit` an attribute of its name, with a default.
"""

from scova.fields import readers
from scova.fields.field import Facet, Field, Holds
from scova.fields.readers import any_of, or_unknown
from scova.fields.values import as_label, value_as_typed

# Facets and orders are listed to users in this order.
FIELDS = (
    Field(
        "url",
        Holds.TEXT,
        lambda page: page.fetched.url,
        filters={"url": readers.url, "path": readers.path, "site": any_of(readers.site)},
    ),
    Field(
        "source",
        Holds.LABEL,
        of_page=None,
        filters={"source": readers.source},
        facet=Facet("source", "source", "Source"),
        meaning="The source's id.",
    ),
    Field(
        "kind",
        Holds.LABEL,
        lambda page: page.kind,
        filters={"kind": any_of(readers.kind)},
        facet=Facet("kind", "kind", "Kind"),
        choices=readers.KINDS,
    ),
    Field(
        "type",
        Holds.LABEL,
        lambda page: page.file_type,
        filters={"type": any_of(or_unknown(readers.file_type))},
        facet=Facet("type", "type", "File type", readers.extension_as_typed),
    ),
    Field(
        "language",
        Holds.LABEL,
        lambda page: page.head.language,
        filters={"lang": any_of(or_unknown(readers.language))},
        facet=Facet("language", "lang", "Language"),
    ),
    Field(
        "modified",
        Holds.TIME,
        lambda page: page.modified,
        filters={"after": readers.after, "before": readers.before, "year": any_of(or_unknown(readers.during))},
        facet=Facet("year", "year", "Year"),
        order="date",
    ),
    Field(
        "site_section",
        Holds.LABELS,
        of_page=None,
        # `section:` searches inside <section> elements.
        filters={"under": readers.one_of_labels},
        facet=Facet("section", "under", "Section", value_as_typed, parameter="section"),
    ),
    Field(
        "category",
        Holds.LABELS,
        lambda page: as_label(page.facts.categories) if page.facts.categories else "",
        filters={"category": readers.one_of_labels},
        facet=Facet("category", "category", "Category", value_as_typed),
    ),
    Field("size", Holds.NUMBER, lambda page: page.size_bytes, filters={"size": readers.size}, order="size"),
    Field("title", Holds.TEXT, lambda page: page.title, order="name"),
    Field("description", Holds.TEXT, lambda page: page.shown_description),
    Field("author", Holds.LABEL, lambda page: page.facts.author),
    Field(
        "dated_by",
        Holds.LABEL,
        lambda page: "page" if page.stated_time else "",
        meaning="`page` if `modified` is a date that the page or document itself states, and else empty.",
    ),
)

FIELD_NAMED = {field.name: field for field in FIELDS}
# The field of each prefix of a query.
FILTERS = {prefix: field for field in FIELDS for prefix in field.filters}
FACETS = {field.facet.name: field.facet for field in FIELDS if field.facet}
# The name of the field that each facet counts.
COUNTED = {field.facet.name: field.name for field in FIELDS if field.facet}
SORTED_BY = {field.order: field for field in FIELDS if field.order}
ORDERS = ("relevance", *SORTED_BY)
ALPHABETICAL_ORDERS = frozenset(order for order, field in SORTED_BY.items() if field.holds.is_string)
