import re
from collections import Counter
from html import unescape

import pytest
from school import LECTURE, School

from blattwerk.demo.simulation import simulate_class
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.model.library import Library
from blattwerk.kinds import lettered

pytestmark = pytest.mark.slow


def page(school):
    return (school.root / "results" / "b" / "report.html").read_text(encoding="utf-8")


def words(school, section=None):
    found = re.search(
        rf'<section id="{section}">.*?</section>' if section else "<body>.*", page(school), re.S
    )
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", found[0])).split())


def simulate(school, **options):
    school.generate()
    for name, data in simulate_class(*school.open(), **options):
        school.hand_in(data, name)
    return school.grade().results


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), language="en")
    school.enrol(f"s{number:03}" for number in range(1, 41))
    return school, simulate(school, mishaps=True)


def test_the_report_counts_what_the_results_hold(week):
    school, results = week
    present = [student for student in results.students.values() if student.status != "missing"]
    verdicts = Counter(part.verdict for student in present for part in student.parts.values())
    assert all(verdicts[each] for each in ("correct", "follow_through", "mistake", "imprecise", "blank"))
    assert "Students: 40 · graded: 36 · in review: 3 · missing: 1" in words(school)
    assert f"Correct {verdicts['correct']} " in words(school, "verdicts")
    assert f"Not answered {verdicts['blank']} " in words(school, "verdicts")
    made = sum(student.parts["q1_bias2"].mistake == "bias_not_squared" for student in present)
    assert f"{made} of 39 That is the bias itself." in words(school, "mistakes")


def test_the_report_ranks_the_named_mistakes_and_counts_the_slips(week):
    school, results = week
    parts = [part for student in results.students.values() for part in student.parts.values()]
    mistakes, slips = (
        [int(count) for count in re.findall(r"(\d+) of 39", words(school, section))]
        for section in ("mistakes", "slips")
    )
    assert mistakes == sorted(mistakes, reverse=True) and mistakes[0] > mistakes[-1]
    assert sum(mistakes) == sum(bool(part.mistake) for part in parts)
    assert sum(slips) == sum(bool(part.slip and not part.repeats) for part in parts) > 0


def test_the_simulated_week_shows_its_copier_and_its_unforeseen_slip(week):
    school, results = week
    assert [(each["student"], each["source"]) for each in results.similar] == [("s015", "s014")]
    assert re.search(r"1 e\) .* answers are the right value times 3 \.", words(school, "patterns"))


def test_the_report_holds_no_name_file_or_typed_text(week):
    assert not re.search(r"\bs0\d\d\b|Invented|abgabe|4 oder 5|np\.mean", page(week[0]))


def test_grading_again_writes_the_same_report(week):
    before = page(week[0])
    week[0].grade()
    assert page(week[0]) == before


@pytest.mark.parametrize("width", [360, 1920])
def test_the_report_fits_the_screen_and_loads_nothing(week, browser, width):
    tab, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    tab.on("request", lambda request: requests.append(request.url))
    tab.goto(address := (week[0].root / "results" / "b" / "report.html").as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert max(bar.bounding_box()["height"] for bar in tab.locator(".bands i").all()) > 100


@pytest.mark.parametrize("size", [0, 1, 2])
def test_a_tiny_class_gets_a_report_that_says_what_it_cannot_hide(tmp_path, size):
    school = School(tmp_path, LECTURE)
    school.generate()
    for id in ("s1", "s2")[:size]:
        school.hand_in(school.notebook(id, school.truths(id)), f"{id}.ipynb")
    school.grade()
    assert ("noch keine Abgabe" in words(school)) == (size == 0)
    assert ("nicht öffentlich" in words(school)) == ("Median 6 von 6" in words(school)) == (size > 0)


def test_an_answer_that_outnumbers_the_key_points_at_the_key_and_teams_count_once(tmp_path):
    school = School(tmp_path, f"teams = true\n{LECTURE}", language="en")
    school.write("roster.csv", "id,name,team\n" + "".join(f"s{n},Invented,t{n // 3}\n" for n in range(18)))
    school.generate()
    for n, answer in enumerate(["17/3", '"5,67"', "5.667", r'r"\frac{17}{3}"', "34/6", "11/3"]):
        school.hand_in(school.notebook(f"s{3 * n}", q1_mse=answer), f"{n}.ipynb")
    school.grade()
    assert "5 of 6 answers are 17 3 . Fewer agree with the key (1)" in words(school, "patterns")


def test_shuffled_options_are_counted_by_what_they_say(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "pick"\n', students=12, language="en")
    code = "exercise.draw(lambda rng: {'n': rng.integer(1, 99)})\n"
    code += "@exercise.choice(options=['w', 'x', 'y', 'z'])\ndef which(): return 'x'\n"
    school.write(
        "exercises/pick/exercise.py", f"from blattwerk import Exercise\nexercise = Exercise()\n{code}"
    )
    options = "".join(f"### {key}\nThe <b>{key}</b> one\n" for key in "wxyz")
    school.write("exercises/pick/en.md", f"# Pick\n<<n>>\n## which\nWhich?\n{options}### solution\nx\n")
    school.generate()
    for id in school.key():
        notebook = school.notebook(id)
        shown = "".join(line for cell in notebook["cells"] for line in cell["source"])
        letter = "ABCD"[re.findall(r"The [^ ]*?([wxyz])[^ ]* one", shown).index("y")]
        school.hand_in(school.notebook(id, q1_which=f'"{letter}"'), f"{id}.ipynb")
    school.grade()
    assert "12 of 12 answers choose “The <b>y</b> one”" in words(school, "patterns")


def test_each_member_of_a_pool_is_counted_among_those_who_drew_it(tmp_path):
    school = School(tmp_path, '[[exercise]]\npool = ["three_datasets", "knn_formula"]\npoints = 6\n', 12)
    drew = sum("q1_mse" in student.parts for student in simulate(school).students.values())
    assert re.findall(r"n = (\d+)", words(school, "parts")) == [str(drew), str(12 - drew)]


def test_every_built_in_exercise_can_be_reported(tmp_path):
    sheet = "".join(f'[[exercise]]\nuse = "{name}"\n' for name in Library().folders)
    school = School(tmp_path, sheet, students=2)
    variables = simulate(school).variables()
    assert re.findall(r'<td><b class="part" title="(\w+)">\d+ [a-z]\)', page(school)) == variables


def test_a_drawn_statement_that_all_misjudge_is_counted_among_those_who_saw_it(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "misconceptions"\n', students=60, language="en")
    school.generate()
    shown = {
        id: record["misconceptions"][-1].orders["true_statements"]
        for id, record in require_issued(tmp_path, "b").students.items()
    }
    unnamed = ("intercept", "procedure", "training_error", "loss")
    seen = Counter(key for keys in shown.values() for key in keys if not key.startswith(unnamed))
    [(tricky, count)] = seen.most_common(1)
    for id, keys in shown.items():
        ticks = [letter for letter, key in lettered(keys) if key.endswith("_true") != (key == tricky)]
        school.hand_in(school.notebook(id, q1_true_statements=f'"{", ".join(ticks)}"'), f"{id}.ipynb")
    school.grade()
    assert re.findall(r"(\d+) of the (\d+) who saw", words(school, "patterns")) == [(str(count), str(count))]


def test_the_example_in_the_report_meets_the_requirements_of_steps(tmp_path):
    python = (
        "from blattwerk import Exercise, require\nexercise = Exercise()\n"
        "exercise.draw(lambda rng: {'n': rng.integer(1, 200)})\n"
        "@exercise.step\ndef tenth(n):\n    require(n % 50 == 0)\n    return n / 10\n"
        "@exercise.choice()\ndef square(tenth): return tenth**2\n"
        "square.mistakes(twice=lambda tenth: 2 * tenth)\n"
    )
    school = School(tmp_path, '[[exercise]]\nuse = "own"\n', language="en")
    school.write("exercises/own/exercise.py", python)
    school.write("exercises/own/en.md", "# Own\n## square\nSquare <<tenth>>.\n### twice\nDo not double.\n")
    school.generate()
    school.hand_in(school.notebook(q1_square=school.key()["s1"][0]["parts"][0]["mistakes"]["twice"]))
    school.grade()
    assert re.search(r"Square (5|10|15|20)\.", words(school))
    assert "Do not double." in words(school)
