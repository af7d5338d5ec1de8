import random

from blattwerk.generator.render.markup import MarkupError, parsing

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
        assert outcome(parsing.parse, text) == outcome(parsing._parse_blocks, parsing._prepare(text)), text
        line = parsing._prepare(text).strip()
        assert outcome(parsing.parse_inline, text) == outcome(parsing._parse_line, line), text


def test_texts_that_differ_in_their_formulas_each_keep_their_own():
    for numbers in (["1", "2", "-3"], [r"\frac{1}{2}", "|x|", "7"]):
        text = "Let ${}$ be **${}$**.\n\n| x |\n|---|\n| ${}$ |".format(*numbers)
        assert [node.text for node in parsing.walk(parsing.parse(text)) if node.kind == "maths"] == numbers
