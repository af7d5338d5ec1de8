"""Every kind can be answered in the page, and is graded as its preview read it."""

import pytest
from every_kind import entries, install, items
from visitors import previews_of

from blattwerk.kinds import Answer, kind_names, public_options, restore


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(kind_names()) - {"file"}))  # It has test_files.py.
def test_the_truth_in_the_fields_is_previewed_as_it_is_graded(school, visit, request, name):
    install(school, [name])
    student, (item,) = visit("s1"), items(school)
    if any(part.kind.is_function for part in item.parts):
        request.getfixturevalue("isolation")
    student.open()
    values = {item.variables[part.name]: entries(item, part) for part in item.parts}
    previews = previews_of(student.type(**values))
    assert student.post("/sheets/b", **values).status_code == 200
    results = school.grade().results.students["s1"].parts
    for part in item.parts:
        kind, variable = item.kind(part, "en"), item.variables[part.name]
        assert results[variable].verdict == ("correct" if kind.is_automatic else "review")
        if kind.has_value:
            answer = Answer(results[variable].answer)
            assert "Read as" in previews[variable]
            assert restore(public_options(kind)).read(answer).latex("en") == kind.read(answer).latex("en")
