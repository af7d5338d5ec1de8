"""Regular expressions that are compiled on first use. A command needs few of the several hundred."""

import re
from typing import Any, cast


class LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = found = getattr(re.compile(self.pattern, self._flags), name)
        return found


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its methods. The functions of `re` do not take it."""
    return cast(re.Pattern[str], LazyPattern(pattern, flags))
