"""MathML that browsers set as TeX would."""

from functools import lru_cache
from xml.etree.ElementTree import tostring

from markupsafe import Markup

from generator.markup.maths import tree


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = False) -> Markup:
    root = tree(latex, display)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
