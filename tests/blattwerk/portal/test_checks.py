from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from every_kind import entries, install, items
from school import LECTURE, School
from visitors import DUE, Visitor, links, served, words

from blattwerk.generator.course.events import Checked, read_events
from blattwerk.generator.model.library import BUILT_IN
from blattwerk.portal import hints_and_checks
from blattwerk.portal.app import application
from blattwerk.portal.site import Site

SETTINGS = f"{DUE}teams = true\nchecks = 3\ncheck_cost = 0.1\n[late]\nper_day = 0.5\n"
pytestmark = pytest.mark.slow


@pytest.fixture
def exercises():
    return LECTURE


@pytest.fixture
def school(tmp_path, exercises):
    school = School(tmp_path / "course", SETTINGS + exercises, language="en")
    school.write("roster.csv", "id,name,team\ns1,Invented,A\ns2,Invented,A\ns3,Invented,B\n")
    school.generate()
    return school


def check(visitor, **answer):
    (variable,) = answer
    visitor.open()
    return visitor.type(check=f"{variable} 0.1", **answer).json["help"][variable]


def verdicts(school):
    return [event.verdict for event in read_events(school.root, "b").of_kind(Checked)]


def test_a_check_names_the_mistake_and_counts_for_the_team_across_a_restart(school, visit):
    said = check(visit("s1"), q1_variance="4")
    assert "as for a sample" in said and "2 left" in said
    assert "too high" not in check(visit("s2"), q1_variance="77")
    restarted = Visitor(application(Site(school.root)), links(school)["s1"])
    assert "All checks are used" in check(restarted, q1_variance="-8/3")
    assert "can no longer be checked" in check(restarted, q1_variance="8/3")
    assert verdicts(school) == ["mistake", "wrong", "wrong"]
    assert "3 left" in visit("s3").open().text


def test_what_is_blank_unreadable_unsure_or_unchanged_uses_none(school, visit):
    for answer in ("", "8/", "8/3 oder 4", "Es ist 3. Siehe (2", "Es ist 8/3. Siehe (2"):
        assert "No check was used" in check(visit("s1"), q1_variance=answer), answer
    for answer in ("7/3", "9", " 7 / 3"):
        said = check(visit("s1"), q1_variance=answer)
    assert "checked before" in said and "Not right yet" in said
    assert len(verdicts(school)) == 2


def test_it_works_without_the_script(visit):
    (ada := visit("s1")).open()
    assert "cannot be read for sure" in ada.post("/sheets/b", check="q1_variance 0.1", q1_variance="8/").text
    ada.open()
    assert "<b>Correct</b>" in ada.post("/sheets/b", check="q1_variance 0.1", q1_variance="8/3").text


def test_follow_through_counts_only_from_a_checked_answer(school, visit):
    for who in ("s1", "s3"):
        visit(who).open()
        visit(who).type(q1_mean_prediction="17")
    check(visit("s1"), q1_bias2="144")
    check(visit("s3"), q1_mean_prediction="17")
    check(visit("s3"), q1_bias2="144")
    assert verdicts(school) == ["wrong", "wrong", "follow_through"]
    part = school.result(school.notebook(q1_mean_prediction="17", q1_bias2="144")).parts["q1_bias2"]
    assert part.points == part.max_points


def test_failed_checks_cost_in_a_file_that_comes_another_way(school, visit):
    for answer in ("4", "77", "8/3"):
        check(visit("s1"), q1_variance=answer)
    school.hand_in(school.notebook("s2", q1_variance='"8/3"'))
    students = school.grade().results.students
    part = students["s1"].parts["q1_variance"]
    assert students["s1"].points == students["s2"].points == pytest.approx(0.8 * part.max_points)
    assert "Failed checks: 2." in school.feedback("s2")


def test_there_is_no_check_after_the_deadline(school, visit, clock):
    clock("2040-01-16T00:00")
    assert "can no longer be checked" in check(visit("s1"), q1_variance="8/3")
    assert not verdicts(school)


def test_two_mates_who_check_at_once_share_the_last_check(school, visit, monkeypatch):
    for answer in ("11", "12"):
        check(visit("s1"), q1_variance=answer)
    visit("s2").open()
    both, first, mark = Barrier(2, timeout=60), Barrier(2, timeout=60), hints_and_checks.check

    def slowly(copy, request):
        result = mark(copy, request)
        if copy.student == "s1":
            first.wait()
        both.wait()
        return result

    monkeypatch.setattr(hints_and_checks, "check", slowly)
    with ThreadPoolExecutor() as pool:
        ada = pool.submit(check, visit("s1"), q1_variance="13")
        first.wait()
        check(visit("s2"), q1_variance="14")
        ada.result()
    assert verdicts(school) == ["wrong"] * 3


@pytest.mark.parametrize(
    "exercises", ['[[exercise]]\nuse = "dartboard"\n[[exercise]]\nuse = "decision_tree"\n']
)
def test_choices_cannot_be_found_by_elimination(school, visit):
    for letter in "ABCD":
        check(visit("s1"), q1_overfitting=letter)
        said = check(visit("s1"), q2_better=letter)
    assert len(verdicts(school)) == 1 and "so few possible answers" in said


@pytest.mark.parametrize(
    ("exercises", "most"),
    [('[[exercise]]\nuse = "knn_cross_validation"\n', 1), ('[[exercise]]\nuse = "knn_bias_variance"\n', 2)],
)
def test_nor_can_a_number_with_few_possible_values(school, visit, most):
    for k in "123":
        check(visit("s1"), q1_best_k=k)
    assert len(verdicts(school)) == most


@pytest.mark.parametrize("name", ["order", "groups"])
def test_orders_and_groups_are_checked_with_no_word_on_their_entries(school, visit, name):
    install(school, [name])
    school.set(f'{SETTINGS}[[exercise]]\nuse = "{name}"\n'.replace("teams = true\n", ""))
    (item,) = items(school)
    part = item.parts[0]
    variable, right = item.variables[part.name], entries(item, part)
    wrong = right[::-1] if name == "order" else ["{A, B}, {C, D, E}"]
    assert "Not right yet" in check(visit("s1"), **{variable: wrong})
    assert "<b>Correct" in check(visit("s1"), **{variable: right})
    assert verdicts(school) == ["wrong", "correct"]


@pytest.mark.parametrize("exercises", ['[[exercise]]\nuse = "ridge_regression"\n'])
def test_right_entries_look_like_wrong_ones(school, visit):
    first = school.parts("s1")["q1_gram"]["truth"].strip("[(").replace(";", ",").split(",")[0]
    half = check(visit("s1"), q1_gram=[first, "901", "902", "903"])
    assert half == check(visit("s3"), q1_gram=["900", "901", "902", "903"]) and "Not right yet" in half


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("exercises", ['[[exercise]]\nuse = "knn_classifier"\n'])
def test_code_is_checked_without_its_tests(school, visit):
    variable, start = "q1_squared_distances", "def squared_distances(A, B):\n    return "
    end = f"\n{variable} = squared_distances"
    assert "No check was used" in check(visit("s1"), **{variable: start + "(" + end})
    assert "Expected" not in check(visit("s1"), **{variable: start + "A" + end})
    check(visit("s1"), **{variable: start + "((A[:, None] - B[None]) ** 2).sum(2)" + end})
    assert verdicts(school) == ["wrong", "correct"]


def test_a_mistake_that_prints_a_step_is_not_quoted(school, visit):
    folder = BUILT_IN / "bias_variance" / "three_datasets"
    code = "\n\n@exercise.step\ndef secret(f0):\n    return 4711 * f0\n"
    text = (folder / "en.md").read_text(encoding="utf-8").replace("as for a sample", "not <<secret>>")
    school.write("exercises/three_datasets/exercise.py", (folder / "exercise.py").read_text("utf-8") + code)
    school.write("exercises/three_datasets/en.md", text)
    said = check(visit("s1"), q1_variance="4")
    assert "a common mistake" in said and "You divided" not in said


def test_the_report_shows_mistakes_and_where_teams_give_up_before_any_hand_in(visit, clock):
    clock("2040-01-10T12:00")
    for who in ("s1", "s2", "s3"):
        check(visit(who), q1_variance="4")
    check(visit("s3"), q1_variance="8/3")
    report = words(visit("staff").get("/staff/sheets/b/report"))
    assert "2 of 2 teams" in report and "2 × 1 c) You divided by" in report
    assert "1 c) 0 2 2 1 1 d) 0 0 0 0" in report
    clock("2040-01-10T12:30")
    assert "1 c) 1 2 2 1 1 d) 2 0 0 0 1 e) 0 0 0 0" in words(visit("staff").get("/staff/sheets/b/report"))


def test_the_buttons_and_the_clock_work_in_a_browser(tmp_path, browser):
    school = School(tmp_path, f"{DUE}duration = 60\nchecks = 2\nhint_cost = 0\n{LECTURE}", 1, "en")
    school.generate()
    with served(school) as server, browser.new_page() as page:
        page.goto(links(school, server.address)["s1"])
        page.goto(f"{server.address}/sheets/b")
        page.get_by_text("Start the test now").click()
        page.get_by_text("Time left: 5").wait_for()
        part = page.locator("#part-q1_variance")
        page.fill("#q1_variance", "4")
        part.get_by_text("Check, 2 left").dblclick()
        part.get_by_text("as for a sample").wait_for()
        part.get_by_text("Reveal hint 1 of 2").click()
        part.get_by_text("Reveal hint 2 of 2").wait_for()
    assert verdicts(school) == ["mistake"]


def test_checks_hints_and_their_cost_stay_with_the_team_that_a_student_leaves(school, visit):
    school.set(f"hint_cost = 0.2\n{SETTINGS}{LECTURE}")
    for answer in ("5", "6", "7"):
        check(visit("s2"), q1_variance=answer)
    visit("s2").type(hint="q1_variance 1 0.2")
    school.write("roster.csv", "id,name,team\ns1,Invented,A\ns2,Invented,B\ns3,Invented,B\n")
    school.generate()
    assert "All checks are used" in check(visit("s1"), q1_variance="8/3")
    assert "2 left" in check(visit("s2"), q1_variance="9")
    for who in ("s1", "s3"):
        visit(who).hand_in(q1_variance="8/3")
    students = school.grade().results.students
    assert {id: each.points for id, each in students.items()} == {"s1": 1, "s2": 1.8, "s3": 1.8}


def test_a_right_answer_is_offered_no_check_and_no_hint_until_it_changes(school, visit):
    school.set(f"hint_cost = 0.2\n{SETTINGS}{LECTURE}")
    assert "<button" not in check(visit("s1"), q1_variance="8/3")
    changed = visit("s1").type(q1_variance="3").json["help"]["q1_variance"]
    assert "2 left" in changed and "Reveal hint 1" in changed


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("exercises", ['[[exercise]]\nuse = "knn_classifier"\n'])
def test_uploaded_code_is_checked_with_the_notebooks_other_cells(school, visit):
    notebook = school.notebook(q1_squared_distances="lambda A, B: (differences(A, B) ** 2).sum(2)")
    helper = "def differences(A, B):\n    return A[:, None] - B[None]"
    notebook["cells"].insert(2, {"cell_type": "code", "metadata": {}, "outputs": [], "source": helper})
    (ada := visit("s1")).open()
    ada.upload(notebook)
    ada.open()
    check(ada, q1_squared_distances=ada.form["q1_squared_distances"])
    check(ada, q1_squared_distances="q1_squared_distances = lambda A, B: differences(A, B).sum(2)")
    assert verdicts(school) == ["correct", "wrong"]


def test_a_check_that_followed_through_lapses_when_the_earlier_answer_is_mended(school, visit):
    check(ada := visit("s1"), q1_mean_prediction="17")
    assert "Follows from your earlier answer" in check(ada, q1_bias2="144")
    said = ada.type(q1_mean_prediction="4").json["help"]["q1_bias2"]
    assert said.startswith('<p class="unclear">The check no longer holds')
    assert "no longer holds" not in ada.type(q1_mean_prediction="17").json["help"]["q1_bias2"]
    ada.type(q1_mean_prediction="4")
    assert "no longer holds" not in check(ada, q1_bias2="144")
    assert verdicts(school) == ["wrong", "follow_through", "wrong"]


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("exercises", ['[[exercise]]\nuse = "knn_classifier"\n'])
def test_code_can_be_checked_again_once_the_code_that_it_calls_has_changed(school, visit):
    (item,) = items(school)
    distances, classifier = (entries(item, part) for part in item.parts[-2:])
    (ada := visit("s1")).open()
    ada.type(q1_squared_distances=distances)
    assert "<b>Correct" in check(ada, q1_KNN=classifier)
    broken = distances[0].replace("return ", "return -")
    assert "no longer holds" in ada.type(q1_squared_distances=broken).json["help"]["q1_KNN"]
    check(ada, q1_KNN=classifier)
    assert verdicts(school)[0] == "correct" != verdicts(school)[1]


@pytest.mark.parametrize("exercises", ['[[exercise]]\nuse = "three_datasets"\n'])
def test_new_numbers_bring_new_checks_and_work_pays_for_those_of_its_own(school, visit, exercises):
    old = school.notebook("s3", school.truths("s3"))
    for who in ("s1", "s3"):
        for answer in ("771", "772", "773"):
            check(visit(who), q1_variance=answer)
    school.set(f"{SETTINGS}{exercises}datasets = 4\n")
    school.generate(reissue=True)
    assert "2 left" in check(visit("s1"), q1_variance="774")
    visit("s1").hand_in(q1_variance=school.parts("s1")["q1_variance"]["truth"])
    school.hand_in(old)
    students = school.grade().results.students
    assert [students[id].parts["q1_variance"].points for id in ("s1", "s3")] == [1.8, 1.4]


@pytest.mark.parametrize(
    "exercises", [f'[[exercise]]\npool = ["bagging", "knn_formula"]\npoints = 4\n{LECTURE}']
)
def test_the_report_numbers_the_exercises_after_a_pool_as_the_sheet_does(visit):
    check(visit("s1"), q3_variance="4")
    assert "1 × 2 c) You divided by" in words(visit("staff").get("/staff/sheets/b/report"))


def test_a_check_lapses_when_the_truth_is_mended_and_then_costs_a_right_answer_nothing(school, visit):
    def set_truth(truth):
        code = f"@exercise.number()\ndef days():\n    return {truth}\n"
        head = "from blattwerk import Exercise\nexercise = Exercise()\nexercise.draw(lambda rng: {})\n"
        school.write("exercises/week/exercise.py", head + code)

    set_truth(80)
    school.write("exercises/week/en.md", "# Week\nA week.\n## days\nHow many days?\n")
    school.set(f'{SETTINGS}[[exercise]]\nuse = "week"\n')
    school.generate()
    assert "Not right yet" in check(visit("s1"), q2_days="7")
    set_truth(7)
    assert "The check no longer holds" in visit("s1").open().text
    assert "<b>Correct" in check(visit("s1"), q2_days="7")
    visit("s1").hand_in()
    assert school.grade().results.students["s1"].points == 1
