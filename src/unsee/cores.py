"""How many threads to work with."""

import os


def usable_cores() -> int:
    """The cores that this process may use, up to four: each busy one holds a picture in memory."""
    if hasattr(os, "sched_getaffinity"):
        return min(len(os.sched_getaffinity(0)), 4)
    return min(os.cpu_count() or 1, 4)
