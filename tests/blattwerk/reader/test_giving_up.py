import pytest

from blattwerk.reader.surrounding_words import gives_up


@pytest.mark.parametrize("text", ["keine Ahnung", "Weiß ich leider nicht :(", "I don't know.", "TODO"])
def test_giving_up_is_recognised(text):
    assert gives_up(text)


@pytest.mark.parametrize("text", ["vier", "keine Ahnung, vielleicht 4", "wie oben", "keine", "B", "no", ""])
def test_prose_that_might_be_right_for_someone_is_not_giving_up(text):
    assert not gives_up(text)
