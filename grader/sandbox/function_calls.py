"""Call a student's function, and take what it prints as its result if it returns nothing."""

from collections.abc import Callable, Sequence
from typing import Any

MAX_PRINTED = 100


def result_of(
    function: Any, arguments: Sequence[Any], source: str, names: dict[str, Any]
) -> tuple[Any, bool]:
    """Call a student's function, directly or through the `probe` that an author's `source` defines."""
    if not source:
        return _watching_prints(lambda: function(*arguments), names)
    scope: dict[str, Any] = {"__name__": "blattwerk.probe"}
    exec(source, scope)
    return _watching_prints(lambda: scope["probe"](function, names, *arguments), names)


def _watching_prints(call: Callable[[], Any], names: dict[str, Any]) -> tuple[Any, bool]:
    """A function's result, or what it prints if it returns nothing, and whether it was printed."""
    shown: list[Any] = []

    def watching(*arguments: Any, **options: Any) -> None:
        print(*arguments, **options)
        if len(shown) < MAX_PRINTED:
            shown.extend([each for each in arguments if not isinstance(each, str)] or arguments)

    names.setdefault("print", watching)
    try:
        result = call()
    finally:
        if names.get("print") is watching:
            del names["print"]
    if result is not None or not shown:
        return result, False
    return shown[0] if len(shown) == 1 else tuple(shown), True
