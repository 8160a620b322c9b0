"""Where do the runs of equal values in an array begin?"""

import numpy as np

from scova.columns.types import Ints, Keys


def run_starts(values: Ints | Keys) -> Ints:
    """Where each run of equal values begins."""
    changes = np.empty(len(values), bool)
    changes[:1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]
