"""The Jinja dialect of exercises' texts and of all templates."""

from typing import Any

import jinja2


def environment(**options: Any) -> jinja2.Environment:
    """Jinja with delimiters that cannot collide with TeX's braces."""
    return jinja2.Environment(
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        **options,
    )
