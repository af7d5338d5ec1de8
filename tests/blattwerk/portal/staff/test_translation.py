import ast
import re
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from blattwerk.generator.course.templates import BUILT_IN, Templates
from blattwerk.portal.staff.translation import translated

TEMPLATES = Templates()
PROJECT = Path(__file__).parents[4]
SHOWN_TO_STAFF = (
    *(f"grader/{folder}/*.py" for folder in ("intake", "status", "grading", "overrides", "review")),
    *("grader/platforms/*.py", "grader/platforms/moodle/*.py", "blattwerk/portal/lti/grades.py"),
)
TELLING = r"(BlattwerkError|report\.name|claim\.end|notices\.append)$"


@cache
def source_words():
    """Each pair of neighbouring words in a string of the engine."""
    files = (
        path
        for folder in ("grader", "blattwerk/files", "blattwerk/portal")
        for path in (PROJECT / folder).rglob("*.py")
    )
    nodes = (node for path in files for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return {
        pair
        for n in nodes
        if isinstance(n, ast.Constant) and isinstance(n.value, str)
        for pair in pairs(n.value)
    }


def pairs(text):
    words = re.findall(r"[\w']+", text)
    return set(pairwise(words))


@pytest.mark.slow
def test_each_translated_sentence_is_still_one_that_the_engine_says():
    """Some are put together from two strings, so one pair of words may be missing."""
    for english in TEMPLATES.texts("engine", "de"):
        own = {pair for piece in re.split(r"\{\w+\}", english) for pair in pairs(piece)}
        assert len(own - source_words()) <= 1 + ("not a notebook" in english), english


@pytest.mark.slow
def test_each_refusal_and_notice_of_marking_and_exporting_has_its_german():
    """A sentence that texts/engine.toml lacks would stand in English on a German page."""
    known = {pair for english in TEMPLATES.texts("engine", "de") for pair in pairs(english)}
    files = [path for pattern in SHOWN_TO_STAFF for path in PROJECT.glob(pattern)]
    calls = (
        node
        for path in files
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and re.search(TELLING, ast.unparse(node.func))
    )
    texts = (n.value for call in calls for n in ast.walk(call) if isinstance(n, ast.Constant))
    assert not [text for text in texts if isinstance(text, str) and len(pairs(text) - known) > 4]


@pytest.mark.parametrize("topic", sorted(path.stem for path in (BUILT_IN / "texts").glob("staff*.toml")))
def test_both_languages_have_the_same_texts_with_the_same_fields(topic):
    def fields(language):
        return {
            key: set(re.findall(r"\{[\w.]+\}", str(text)))
            for key, text in TEMPLATES.texts(topic, language).items()
        }

    assert fields("de") == fields("en")


def test_a_reason_made_of_several_sentences_keeps_its_names():
    reason = (
        "a {b}.pdf may be late. It has no time, and was taken in after the deadline. "
        "To settle it, enter its time on the review page or in overrides/b.owners.csv. Something new."
    )
    assert translated(TEMPLATES, "de", reason) == (
        "a {b}.pdf ist vielleicht verspätet. Sie hat keine Zeitangabe und wurde nach der Frist übernommen. "
        "Tragen Sie bei der Datei ein, wann sie kam. Something new."
    )
    assert "overrides/" not in translated(TEMPLATES, "en", reason)


def test_the_pages_speak_the_chosen_language_until_another_is_chosen(school, visitor):
    assert "Everything" not in visitor.words("") and "answers need a person" in visitor.words("")
    assert "Antworten warten" in visitor.words("?language=de")
    assert "verschiedene Notebooks sollen s5 gehören" in visitor.words("/files")
    part = school.results()["students"]["s1"]["parts"]["q1_variance"]
    assert part["reason"] not in visitor.words("/answers/queue/q1_variance?at=s1")
    assert part["reason"] in visitor.words("/answers/queue/q1_variance?at=s1&language=en")
