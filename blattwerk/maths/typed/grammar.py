"""Lark's parser for grammar.lark. It is slow to load, and a plain number needs none."""

from collections.abc import Iterator
from typing import Any

import lark
from lark.lexer import Lexer

from blattwerk.maths.typed.limits import Unreadable
from blattwerk.maths.typed.tokens import Token


class _Scanned(Lexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, found: list[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        for each in found:
            token = lark.Token(each.type, "")
            token.value = each.value  # Given at once, a node would be printed to make the token's text.
            yield token


_PARSER = lark.Lark.open("grammar.lark", rel_to=__file__, start="sum", parser="lalr", lexer=_Scanned)


def build(found: list[Token], builder: object) -> Any:
    """Parse the tokens, and call the builder's method for each rule with what its children came to."""
    try:
        tree = _PARSER.parse(found)
    except lark.UnexpectedInput:
        raise Unreadable("malformed") from None
    # Bottom up and without recursion, so that the limit on depth strikes before Python's does.
    built: dict[int, Any] = {}
    for rule in tree.iter_subtrees():
        children = [c.value if isinstance(c, lark.Token) else built.get(id(c)) for c in rule.children]
        built[id(rule)] = getattr(builder, rule.data)(*children)
    return built[id(tree)]
