from sympy import Integer

from blattwerk.generator.model.exercise_text import INTRO, read_wording


def test_a_minus_at_the_start_of_a_value_is_printed(tmp_path):
    (path := tmp_path / "en.md").write_text("# Title\nThe sum is $<<-total>>$.")
    assert read_wording(path)[INTRO].render({"total": Integer(12)}) == "The sum is $-12$."
