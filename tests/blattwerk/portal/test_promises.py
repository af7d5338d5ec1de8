"""The site's five promises, under any order of what students, staff and the clock can do.

The real site and the real commands run on a course of two teams. `promises.Model` says what must come out.
"""

import csv
import json
import re
import zipfile
from datetime import datetime, timedelta
from html import unescape
from itertools import count, product

import pytest
from click.testing import CliRunner
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from promises import TRUTHS, Model, Received
from school import School
from visitors import Visitor, configure, links, words

from blattwerk.background import Worker
from blattwerk.commands.app import app as commands
from blattwerk.files import dates
from blattwerk.generator.course.events import Extension, ShowSolutions, record_events
from blattwerk.portal.app import application
from blattwerk.portal.site import Site

EXERCISE = """\
from blattwerk import Exercise

exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(11, 99)}

@exercise.number(points=2)
def first(n):
    return 7

@exercise.number(points=2)
def second(n):
    return 9
"""
SOLUTION = "Worked out thus"
TEXT = "# Pair\nTake <<n>>.\n" + "".join(
    f"\n## {name}\nHow much?\n### solution\n{SOLUTION}.\n" for name in ("first", "second")
)
START = datetime.fromisoformat("2040-01-10T12:00+01:00")

STUDENTS = ["s1", "s2", "s3"]
STAYS = {"A": "s1", "B": "s3"}  # Only s2 changes teams.
DEVICES = [("s1", "phone"), ("s1", "laptop"), ("s2", "laptop"), ("s3", "laptop")]
ANSWERS = [
    {part: kind for part, kind in zip(TRUTHS, kinds, strict=True) if kind}
    for kinds in product(["", "", "right", "right", "right", "wrong", "unclear"], repeat=2)
    if any(kinds)
]
# The day of `due`, per_day, and the course's late days.
POLICIES = [(0, 0.5), (1, 0.5), (1, 0.25), (0, None), (1, None), (None, None), (0, 0.5, 1), (0, 1, 2)]

RUNS = 5  # Each takes a few seconds. Raise it after a change to the status or to drafts.
ACTIONS = []


def action(weight, when=lambda course: True, **choices):
    """Hypothesis would leave most rules out of each run, and the faults lie where several meet."""

    def register(method):
        ACTIONS.extend([(method, when, choices)] * weight)
        return method

    return register


def is_up(course):
    return course.site is not None


def has_work(course):
    return course.seen or any(map(course.must_be_collected, STAYS))


class Course(RuleBasedStateMachine):
    def __init__(self, root, monkeypatch):
        super().__init__()
        self.school, self.monkeypatch = School(root, students=3, language="en"), monkeypatch
        self.site, self.seconds, self.numbers = None, 0, count(1000)
        self.seen, self.uploaded = set(), {}
        monkeypatch.chdir(root)
        monkeypatch.setattr(dates, "now", self.now)

    def now(self):
        self.seconds += 0.001
        return START + timedelta(days=self.model.today, seconds=self.seconds)

    @initialize(random=st.randoms(use_true_random=True))
    def set_the_sheet(self, random):
        self.random, self.model = random, Model(*random.choice(POLICIES))
        note(f"due {self.model.due}, per day {self.model.per_day}, late days {self.model.late_days}")
        self.school.write("exercises/pair/exercise.py", EXERCISE)
        self.school.write("exercises/pair/en.md", TEXT)
        configure(self.school, f'practice = ["pair"]\nlate_days = {self.model.late_days}\n')
        self.write_settings()
        self.school.generate(["ipynb"])
        self.links = links(self.school)
        self.start()

    @rule()
    def act(self):
        method, _, choices = self.random.choice([each for each in ACTIONS if each[1](self)])
        arguments = {name: self.random.choice(options) for name, options in choices.items()}
        note(f"{method.__name__} {arguments}")
        method(self, **arguments)

    def write_settings(self):
        model = self.model
        rows = "".join(f"{id},Invented {id},{team}\n" for id, team in model.team_of.items())
        self.school.write("roster.csv", f"id,name,team\n{rows}")
        lines = ["opens = 2020-01-01", "teams = true"]
        lines += [] if model.due is None else [f"due = {day(model.due):%F}"]
        lines += [f"late.per_day = {model.per_day}"] if model.per_day else []
        lines += [f"extensions.{id} = {day(until):%F}" for id, until in model.extensions["file"].items()]
        self.school.set("\n".join([*lines, "[[exercise]]", 'use = "pair"']))

    @action(3, lambda self: not is_up(self))
    def start(self):
        """Pages that were left open outlive a restart."""
        forms = {key: device.form for key, device in getattr(self, "devices", {}).items()}
        self.site = Site(self.school.root)
        self.app = application(self.site)
        self.devices, self.lookers = {}, {}
        for key, form in forms.items():
            fresh = self.device(key)
            fresh.form = form | {"csrf": fresh.form["csrf"]}

    def device(self, key):
        if key not in self.devices:
            self.devices[key] = Visitor(self.app, self.links[key[0]])
            self.devices[key].open()
            self.note_hand_ins()
        return self.devices[key]

    def run(self, *arguments):
        result = CliRunner().invoke(commands, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        self.note_hand_ins()

    def texts(self, answers):
        spelt = {"right": "{product}/{n}", "wrong": "{n}", "unclear": "{truth} or {n}"}
        numbers = {part: next(self.numbers) for part in answers}
        texts = {
            p: spelt[answers[p]].format(n=n, truth=TRUTHS[p], product=TRUTHS[p] * n)
            for p, n in numbers.items()
        }
        self.model.typed_on |= dict.fromkeys(texts.values(), self.model.today)
        return texts

    def note_hand_ins(self):
        """Tell the model of the files that have appeared, which includes collected drafts."""
        model = self.model
        for path in sorted(self.school.root.glob("submissions/b/site/*/*.ipynb"), key=lambda path: path.name):
            if path not in self.seen:
                self.seen.add(path)
                team = model.teams[model.team_of[path.parent.name]]
                new = Received(path.stem[-12:], path.read_bytes(), "draft" in path.name, model.today, False)
                new.is_after_feedback = team.has_ended
                if new.is_collected:
                    assert set(new.answers.values()) <= team.owed.keys(), (
                        "Another team's draft was collected."
                    )
                    days = [model.typed_on[text] for text in new.answers.values()]
                    new.day = max(days)
                    new.is_after_feedback &= any(
                        text not in team.typed_before for text in new.answers.values()
                    )
                team.hand_ins.append(new)

    def end(self, name):
        team = self.model.teams[name]
        if not team.has_ended:
            team.has_ended, team.typed_before = True, set(self.model.typed_on)

    # Students

    @action(1, is_up, key=DEVICES)
    def reload(self, key):
        self.device(key).open()

    @action(9, is_up, key=DEVICES, answers=ANSWERS, button=["save", "save", "hand-in"])
    def answer(self, key, answers, button):
        device, name, texts = self.device(key), self.model.team_of[key[0]], self.texts(answers)
        team, shown = self.model.teams[name], device.form
        named_days, before = int(shown["days"][0]), len(team.hand_ins)
        response = device.post("/sheets/b", action=button, **texts)
        if not self.model.can_earn(name):
            assert response.status_code == 409
            assert all(text in unescape(response.text) for text in texts.values())
            return
        for part, text in texts.items():
            team.owed.pop(shown[part][0], None)  # Its author saw what they replaced.
            team.owed[text] = part
        is_dearer = self.model.per_day and self.model.days_late(name, self.model.today) > named_days
        self.note_hand_ins()
        if is_dearer and button == "hand-in":  # Nothing goes in at a cost that the page did not name.
            assert all(each.is_collected for each in team.hand_ins[before:])
        else:
            assert response.status_code == 200
        device.open()

    @action(3, is_up, student=STUDENTS, answers=ANSWERS, is_the_same_file=[True, False])
    def upload(self, student, answers, is_the_same_file):
        name, device = self.model.team_of[student], self.device((student, "laptop"))
        if not (is_the_same_file and (student, name) in self.uploaded):
            texts = {part: f'"{text}"' for part, text in self.texts(answers).items()}
            self.uploaded[student, name] = json.dumps(self.school.notebook(student, **texts)).encode()
        device.open()
        self.note_hand_ins()
        response, team = device.upload(self.uploaded[student, name]), self.model.teams[name]
        assert response.status_code == (200 if self.model.can_earn(name) else 409)
        if response.status_code == 200:
            self.note_hand_ins()
            # What a hand-in holds can be fetched from its receipt, so an upload may replace it in the page.
            for text in (text for each in team.hand_ins for text in each.answers.values()):
                team.owed.pop(text, None)
        device.open()

    @action(3, is_up, student=STUDENTS)
    def give_up(self, student):
        device = self.device((student, "laptop"))
        if "give-up" in device.open().text:
            assert device.post("/sheets/b/give-up").status_code == 200
            self.end(self.model.team_of[student])

    # Staff

    @action(
        3,
        lambda self: self.model.due is not None,
        student=STUDENTS,
        days=[0, 1, 2, None],
        way=["file", "browser"],
    )
    def extend(self, student, days, way):
        until, given = None if days is None else self.model.today + days, self.model.extensions[way]
        given.pop(student, None) if until is None else given.update({student: until})
        if way == "browser":
            end = None if until is None else day(until).replace(hour=23, minute=59)
            self.record(Extension, students=(student,), until=end)
        else:
            self.write_settings()

    @action(1, days=[0, 1, 2])
    def move_the_deadline(self, days):
        self.model.due = max(self.model.due or 0, self.model.today - 1 + days)
        self.write_settings()

    @action(2, lambda self: not any(team.has_ended for team in self.model.teams.values()))
    def change_teams(self):
        self.model.team_of["s2"] = "B" if self.model.team_of["s2"] == "A" else "A"
        self.write_settings()
        self.run("generate", "b", "--reissue", "--format", "ipynb")

    @action(3, name=list(STAYS), part=list(TRUTHS), points=[0, 1, 2])
    def decide(self, name, part, points):
        work, _ = self.model.work(name)
        if work == "held":
            self.choose(name)
        elif work and part in work.answers:
            self.model.teams[name].decisions[part] = work.answers[part], points
            rows = [
                f"{STAYS[team]},{variable},{given},,'{text}\n"
                for team in STAYS
                for variable, (text, given) in self.model.teams[team].decisions.items()
            ]
            self.school.write("overrides/b.csv", "student,variable,points,comment,answer\n" + "".join(rows))

    def choose(self, name):
        """Let the last hand-in count, although it came after the feedback."""
        self.run("grade", "b", *["--solutions"] * self.model.wants_solutions)
        team = self.model.teams[name]
        team.chosen = next(each for each in team.hand_ins if each.data == team.hand_ins[-1].data)
        rows = [
            f"{next(path.name for path in self.seen if each.chosen.code in path.name)},{STAYS[key]}\n"
            for key, each in self.model.teams.items()
            if each.chosen
        ]
        self.school.write("overrides/b.owners.csv", "file,student\n" + "".join(rows))

    @action(2, lambda self: not self.model.wants_solutions)
    def ask_for_solutions(self):
        self.model.wants_solutions = True
        self.record(ShowSolutions, wanted=True)

    def record(self, kind, **facts):
        record_events(self.school.root, "b", kind(time=self.now(), by="staff", **facts))

    @action(1)
    def grade(self):
        self.run("grade", "b")
        self.check_results()

    @action(1, has_work)
    def write_the_terms_table(self):
        self.run("grades")
        self.check_results()
        for row in self.table("results/grades.csv"):
            assert number(row["b"]) == self.model.mark(self.model.team_of[row["id"]]).points

    @action(1, has_work)
    def export(self):
        self.run("export", "handout", "b", "--feedback")
        self.check_results()
        for row in self.table("exports/b/handout.csv"):
            name = self.model.team_of[row["id"]]
            mark = self.model.mark(name)
            assert (row["status"], number(row["points"])) == (mark.status, mark.points)
            with zipfile.ZipFile(self.school.root / "exports/b/handout" / row["file"]) as archive:
                pages = [archive.read(each).decode() for each in archive.namelist() if "feedback" in each]
            assert bool(pages) == (mark.status == "graded" and not self.model.can_earn(name))
            for page in pages:
                self.check_feedback(name, page)

    # The server and the clock

    @action(5, is_up)
    def let_the_grader_work(self):
        while self.site.grader.step():
            assert not self.site.grader.error("b")

    @action(1, is_up)
    def stop(self):
        self.site = None

    @action(3)
    def let_time_pass(self):
        self.model.today += 1

    @action(1)
    def set_the_clock_back(self):
        self.seconds -= 600

    # The promises

    def table(self, name):
        with (self.school.root / name).open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def must_be_collected(self, name):
        team = self.model.teams[name]
        is_over = self.model.days_late(name, self.model.today) and not self.model.can_earn(name)
        return bool(is_over and team.owed and not team.hand_ins)

    def check_results(self):
        """Promises 1 and 2: the work that counts is marked, with the day on which that content came."""
        results = json.loads((self.school.root / "results/b/results.json").read_bytes())["students"]
        for student, name in self.model.team_of.items():
            mark, result = self.model.mark(name), results[student]
            assert not self.must_be_collected(name)
            assert result["status"] == mark.status
            if mark.answers is not None:
                assert {
                    v: part["answer"] for v, part in result["parts"].items() if part["answer"]
                } == mark.answers
                assert result.get("days_late", 0) == mark.days_late
                spent = min(mark.days_late, self.model.late_days) if self.model.kept(mark.days_late) else 0
                assert result.get("late_days_used", 0) == spent
            if mark.points is not None:
                assert result["points"] == mark.points

    def check_feedback(self, name, page):
        """Promises 4 and 5, for a page that reaches a student."""
        model, mark, text = self.model, self.model.mark(name), unescape(re.sub(r"<[^>]*>", "", page))
        assert not model.can_earn(name)
        assert SOLUTION not in text or (model.wants_solutions and not model.anybody_can_earn())
        assert mark.status == "graded" or SOLUTION in text
        shown = {each for each in model.typed_on if re.search(rf"(?<![\d/]){each}(?![\d/])", text)}
        assert shown == set((mark.answers or {}).values())
        if mark.points is not None:
            assert f"{float(mark.points):g} of 4" in " ".join(text.split())
        self.end(name)

    def looker(self, student):
        if student not in self.lookers:
            self.lookers[student] = Visitor(self.app, self.links[student])
        return self.lookers[student]

    @precondition(is_up)
    @invariant()
    def pages_name_what_counts_and_lose_nothing(self):
        for name, student in STAYS.items():
            page = self.looker(student).open()
            self.note_hand_ins()
            team, (work, _) = self.model.teams[name], self.model.work(name)
            assert not self.must_be_collected(name)
            named = re.findall(r"counts \(.*?\)\. Receipt (\w+)", words(page))
            cells = [each.cells for each in team.hand_ins if each.code in named]
            assert cells == ([] if work in (None, "held") else [work.cells])
            assert ("will decide which" in page.text) == (work == "held")
            assert all(text in unescape(page.text) for text in team.owed)
            assert all(each.code in page.text for each in team.hand_ins)

    @precondition(is_up)
    @invariant()
    def feedback_is_current_and_neither_early_nor_withheld(self):
        model, is_current = self.model, not self.site.grader.is_behind("b")
        for name, student in STAYS.items():
            page = self.looker(student).get("/sheets/b/feedback")
            self.note_hand_ins()
            is_current &= not self.site.grader.is_behind("b")
            if is_current and model.wants_solutions and not model.anybody_can_earn():
                assert SOLUTION in page.text or model.work(name)[0] == "held"
            if page.status_code == 200:
                self.check_feedback(name, page.text)
            elif is_current:
                assert model.mark(name).status != "graded" or model.can_earn(name)

    @precondition(is_up)
    @invariant()
    def results_that_pass_for_current_are(self):
        if self.seen and not self.site.grader.is_behind("b") and not any(map(self.must_be_collected, STAYS)):
            self.check_results()

    @action(1, is_up)
    def practise(self):
        path = self.looker("s1").open("/practice/pair").request.path
        page = self.looker("s1").post(path, action="solution")
        assert (SOLUTION in page.text) != self.model.anybody_can_earn()


def day(number):
    return START + timedelta(days=number)


def number(cell):
    return float(cell) if cell else None


@pytest.mark.slow
def test_the_five_promises_hold_whatever_happens(tmp_path, monkeypatch):
    monkeypatch.setattr(Worker, "call", lambda _, function, *arguments: function(*arguments))
    monkeypatch.setattr("blattwerk.background.lower_priority", lambda: None)
    folders = (tmp_path / str(run) for run in count())

    run_state_machine_as_test(
        lambda: Course(next(folders), monkeypatch),
        settings=settings(max_examples=RUNS, stateful_step_count=45, phases=[Phase.generate]),
    )
