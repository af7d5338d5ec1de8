"""The boxes of an answer for a quiz that can only compare numbers and words, such as Moodle's."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Blank:
    """One box. It takes the numbers in `window`, a centre and a radius, or else any of the `words`.

    With `options`, it is a menu. `before` and `after` are plain text beside it.
    """

    window: tuple[Fraction, Fraction] | None = None
    words: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    instruction: str = ""  # a key in the texts of exports
