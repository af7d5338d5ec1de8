"""Reading and judging one typed answer. Nothing a student types is ever run."""

from grader.typed.judging import Check, check, compare, doubt
from grader.typed.limits import Unreadable
from grader.typed.reading import Reading, read
from grader.typed.source import is_mathematics

__all__ = ["Check", "Reading", "Unreadable", "check", "compare", "doubt", "is_mathematics", "read"]
