"""Which solver this is. It imports nothing, so that opening a run needs no compiler."""

ENGINE_VERSION = 4
"""Raise this whenever the same experiment would give other rows, node counts included."""
