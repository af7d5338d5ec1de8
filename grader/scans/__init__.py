"""Scanned papers: the pages of a stack, which paper each belongs to, and what their boxes look like."""
