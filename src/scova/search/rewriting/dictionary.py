"""Which dictionary splits a snapshot's Chinese queries?"""

from functools import partial

from scova.index.snapshot import Snapshot
from scova.store.lists.words import user_dictionary
from scova.text.dictionary import LoadDictionary


def dictionary(snapshot: Snapshot) -> LoadDictionary:
    """For `parse`. The owner's list is looked at only if the query turns out to need it."""
    return partial(user_dictionary, snapshot.folder)
