"""An author's own comparison of a function's results: `compare=`."""

from collections.abc import Mapping
from typing import Any

from blattwerk.kinds.base.kind import Function
from blattwerk.kinds.code.compare_results import as_number
from blattwerk.maths.computed import Array, Data, Exact, Tupled, Unordered


def agrees(compare: Function, got: Data, want: Data, inputs: Mapping[str, Any]) -> bool:
    """Call `compare(got, expected, …)`, whose further arguments name the function's inputs."""
    first, second = compare.arguments[:2]
    values = {**inputs, first: _restored(got, want), second: _restored(want, want)}
    return bool(compare.apply(values, bool))


def _restored(data: Data, like: Data) -> Any:
    """Give plain data the types that the reference returned, such as an array in place of a list."""
    if isinstance(data, Exact):
        number = as_number(data)
        return data.text if number is None else number.real
    if isinstance(data, dict):
        known = like if isinstance(like, dict) else {}
        return {key: _restored(value, known.get(key)) for key, value in data.items()}
    if not isinstance(data, list):
        return data
    likes = like if isinstance(like, list) and len(like) == len(data) else data
    items = [_restored(item, each) for item, each in zip(data, likes, strict=True)]
    return _container(items, data, like if isinstance(like, list) else data)


def _container(items: list[Any], data: Data, like: Data) -> Any:
    if not isinstance(like, Array):
        return (
            set(items) if isinstance(like, Unordered) else tuple(items) if isinstance(like, Tupled) else items
        )
    if like.rows is None:
        import numpy

        return numpy.array(items)
    import pandas

    rows, columns = getattr(data, "rows", None), getattr(data, "columns", None)
    return pandas.Series(items, rows) if like.columns is None else pandas.DataFrame(items, rows, columns)
