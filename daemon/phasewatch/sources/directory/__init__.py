"""A watched directory as a source of frames.

scanner (which files changed) -> debouncer (which have settled) -> ingester (what the run lacks) -> source
"""
