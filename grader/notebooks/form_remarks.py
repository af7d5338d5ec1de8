"""What is amiss with an answer's form. It needs no truth, so a student may be told before marking."""

import re
from collections import Counter

from blattwerk.kinds import Grid, Kind, Note, Order, Reading
from blattwerk.kinds.base.grid.cells import lacks_unit


def form_remarks(kind: Kind, reading: Reading) -> tuple[Note, ...]:
    """For an answer that can be read, but lacks its unit or an entry, or has a letter twice."""
    widget, text, remarks = kind.widget(), reading.text("en"), []
    if lacks_unit(reading):
        remarks.append(Note("number", "no_unit"))
    if isinstance(widget, Grid) and (empty := text.count("?")):
        remarks.append(Note("validate", "empty_cell" if empty == 1 else "empty_cells", detail=str(empty)))
    if isinstance(widget, Order):
        letters = Counter(re.findall(r"\b[A-Z]\b", text))
        remarks += [
            Note("validate", "twice", detail=letter) for letter, count in letters.items() if count > 1
        ]
    return tuple(remarks)


def unreadable_remarks(kind: Kind, note: Note) -> tuple[Note, ...]:
    """For an answer that cannot be read because of a symbol: those that it may use."""
    if note.key != "unknown_symbol" or not kind.symbols:
        return ()
    return (Note("validate", "symbols", detail=", ".join(each.name.rstrip("_") for each in kind.symbols)),)
