import json

import msgspec
from hypothesis import example, given, settings
from hypothesis import strategies as st

from blattwerk.grader.results import Decision, PartResult, Results, StudentResult, read_results, write_results

texts = st.lists(st.sampled_from(["}", ",", '"', "q", "{", "\n", "\\", '"parts":{', ' "students": {'])).map(
    "".join
)


@settings(max_examples=60, derandomize=True, deadline=None)
@example("{1, 2},")
@given(texts)
def test_results_come_back_whole_whatever_a_student_typed(tmp_path_factory, text):
    part = PartResult("wrong", None, 0, 1, text, override=Decision(text, text, False), value=text)
    student = StudentResult("graded", 0, 2, {"q1_a": part, "q1_b": part}, name=text)
    results = Results(sheet="b", students={"s1": student, "s2": StudentResult("missing", 0, 2, {})})
    write_results(root := tmp_path_factory.getbasetemp(), results)
    assert read_results(root, "b") == results
    assert json.loads((root / "results" / "b" / "results.json").read_bytes()) == json.loads(
        msgspec.json.encode(results)
    )
