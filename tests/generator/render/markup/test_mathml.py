import random

import pytest

from blattwerk.generator.render.markup import mathml
from blattwerk.generator.render.markup.mathml import _convert

SHAPES = [
    *(
        r"\frac{#}{#}",
        r"-#{,}#",
        r"\frac##",
        r"x^#_#",
        r"\sqrt[#]{#}",
        r"#.# \cdot 10^{-#}",
        r"\mathbf{#} + #",
    ),
    *(
        r"\text{Fall #}: #",
        r"\{#, #\}",
        r"\bar{#}",
        r"\begin{pmatrix} # \\[#mm] # \end{pmatrix}",
    ),
    r"\operatorname{F#}(#, #) = σ² + x₁",
    r"#σ² + #\text{ Fall 5}",
    r"σ² \cdot 3 + 4\text{ Fall 5}",
    r"a = # + b + c + d + e + f + g + h + i + j + k + #",
]


@pytest.mark.parametrize("shape", SHAPES)
def test_digits_that_are_put_in_afterwards_stand_where_a_full_conversion_has_them(shape):
    rng = random.Random(shape)
    for _ in range(20):
        latex = "".join(str(rng.randrange(10 ** rng.randint(1, 4))) if c == "#" else c for c in shape)
        assert mathml(latex) == _convert(latex, False), latex
