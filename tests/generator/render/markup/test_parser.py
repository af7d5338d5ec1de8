import random

from blattwerk.generator.render.markup import MarkupError, parser

PIECES = [
    *("$x$", "$$y+1$$", "$|a|$", r"$\|b\|$", "$ z $", "$a*b*c$", "$]$", "$[$", "$`$", "$-$", "$>$", "$ $"),
    *("$", "$$", r"\$", "`", "`$c$`", "*", "**", "_", "\\", r"\(", "&amp;", "<", ">", "<http://a", "a", "3"),
    *("\n", "\n\n", "  \n", " ", "    ", "| ", "|", "|---|---|\n", "- ", "1. ", "> ", "# ", "```\n"),
    *("[", "]", "](u)", "![", "](f.svg)", "\n| a | b |\n|---|---|\n"),
    *(
        "$$u\nv$$",
        "$$u\n- v$$",
        "\n\n$$u\n|v|$$\n",
        "\n\n$$u\nv$$\n",
        "]: x",
        "\n\n**A:** a",
        "[a](u$x)",
        "\n===",
    ),
]


def outcome(parse, text):
    try:
        return parse(text)
    except MarkupError as error:
        return str(error)


def test_taking_formulas_out_while_parsing_changes_no_tree_and_no_message():
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 9)))
        assert outcome(parser.parse, text) == outcome(parser._parse_blocks, parser._prepare(text)), text
        line = parser._prepare(text).strip()
        assert outcome(parser.parse_inline, text) == outcome(parser._parse_line, line), text


def test_texts_that_differ_in_their_formulas_each_keep_their_own():
    for numbers in (["1", "2", "-3"], [r"\frac{1}{2}", "|x|", "7"]):
        text = "Let ${}$ be **${}$**.\n\n| x |\n|---|\n| ${}$ |".format(*numbers)
        assert [node.text for node in parser.walk(parser.parse(text)) if node.kind == "maths"] == numbers
