"""Adding many fractions at once."""

import math
from collections.abc import Iterable
from fractions import Fraction


def total(terms: Iterable[Fraction]) -> Fraction:
    """Their sum, over one denominator, which is much quicker than adding them one by one."""
    ratios = [(each.numerator, each.denominator) for each in terms]
    common = math.lcm(*(below for _, below in ratios))
    return Fraction(sum(above * common // below for above, below in ratios), common)
