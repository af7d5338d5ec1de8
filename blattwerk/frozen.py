"""Copying a frozen object with changes, whether it is a dataclass or a Struct.

Small records are msgspec's Structs, which are quicker than dataclasses to define and to make.
"""

import dataclasses
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace  # noqa: TID251 (With this one, mypy checks the fields of both.)
else:

    def replace(record: Any, /, **changes: Any) -> Any:
        copy = structs.replace if isinstance(record, Struct) else dataclasses.replace  # noqa: TID251
        return copy(record, **changes)
