"""The CSS of a self-contained page."""

import re
from base64 import b64encode
from functools import cache, lru_cache

from markupsafe import Markup

from blattwerk.generator.course.templates import BUILT_IN, Templates


def page_style(templates: Templates, html_body: str) -> Markup:
    """The content of a page's <style>: page.css, and the smallest maths font that covers the body."""
    starts = str.split(html_body, "<math")[1:]  # Markup's own would wrap every piece.
    formulas = "".join(each.partition("</math>")[0] for each in starts)
    font = "" if not formulas else _font_face("full" if _uncommon().search(formulas) else "common")
    return Markup(font + _base(templates))


@lru_cache(maxsize=8)
def _base(templates: Templates) -> str:
    return templates.render("page.css")


@cache
def _uncommon() -> re.Pattern[str]:
    common = (BUILT_IN / "fonts" / "maths-common.txt").read_text(encoding="utf-8")
    return re.compile(f"[^{re.escape(common)}\u2061-\u2063\ufe00]")


@cache
def _font_face(name: str) -> str:
    data = b64encode((BUILT_IN / "fonts" / f"maths-{name}.woff2").read_bytes()).decode()
    return f'@font-face {{ font-family: "Blattwerk Math"; src: url(data:font/woff2;base64,{data}); }}\n'
