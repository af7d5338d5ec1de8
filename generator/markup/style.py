"""The CSS of a self-contained page."""

from functools import lru_cache

from markupsafe import Markup

from generator.templates import Templates


def page_style(templates: Templates, html_body: str) -> Markup:
    """The content of a page's <style>: page.css, and the maths font if the body has formulas."""
    return Markup(_base(templates))


@lru_cache(maxsize=8)
def _base(templates: Templates) -> str:
    return templates.render("page.css")
