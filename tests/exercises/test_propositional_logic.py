from itertools import product

CONNECTIVES = {
    "And": all,
    "Or": any,
    "Not": lambda values: not values[0],
    "Implies": lambda values: values[0] <= values[1],
    "Equivalent": lambda values: values[0] == values[1],
}


def holds(formula, row):
    if not formula.args:
        return row["abc".index(formula.name)]
    return CONNECTIVES[type(formula).__name__]([holds(each, row) for each in formula.args])


def test_the_truths_agree_with_plain_python(variants):
    for variant in variants("propositional_logic", 10):
        found = variant.values
        for row, value in zip(product((False, True), repeat=3), found["values"], strict=True):
            expected = holds(found["conclusion"], row) or not holds(found["premise"], row)
            assert bool(value) == expected
            assert holds(found["conjunctive"], row) == holds(found["shortest"], row) == expected
            assert holds(found["negation"], row) != expected
