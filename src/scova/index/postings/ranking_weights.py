"""Which of ranking's weights are applied while indexing?

They are stored in the postings, so a change here shows only after a reindex. The others are in `scova.search.ranking`.
"""

from scova.index.postings.roles import TextRole

# For each role: how many mentions in prose it counts as, and what it adds as the best role on its page.
WORTH = {
    TextRole.CHROME: (0.1, 0.0),
    TextRole.LINK_LIST: (0.3, 0.0),
    TextRole.PROSE: (1.0, 0.0),
    TextRole.LEAD: (1.0, 0.02),
    TextRole.ANCHORED_LEAD: (2.0, 0.65),
    TextRole.TERM: (2.0, 0.15),
    TextRole.ANCHORED_TERM: (3.0, 0.35),
    TextRole.MINOR_HEADING: (3.0, 0.3),
    TextRole.HEADING: (3.0, 0.3),
    TextRole.TITLE: (1.0, 0.0),
    TextRole.STRESSED: (1.5, 0.2),
    TextRole.ANCHORED_PROSE: (2.0, 0.3),
}
PART_WORTH = 0.4
# What a term adds for being in the title, and for being all of it.
TITLE_WORTH = 0.15
WHOLE_TITLE_WORTH = 0.3
# What incoming links add at most, and how many of them add half of that.
LINK_WORTH = 0.5
HALF_LINKS = 2.0
