"""A course of several sheets, whose invented students hand in on the site."""

import csv
from datetime import datetime

from school import LECTURE, School
from visitors import Visitor, links

from blattwerk.commands.exports import course_exports
from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.generator.release.generate import generate
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.reports.term_rows import term_rows
from blattwerk.portal.app import application
from blattwerk.portal.site import Site

# LECTURE is worth 6 points. The variance is worth 2 of them.
RIGHT = {"q1_mean_prediction": "4", "q1_bias2": "1", "q1_variance": "8/3"}  # 4 points
ROSTER = "id,name,group,team\ns1,Invented One,A,x\ns2,Invented Two,A,y\ns3,Invented Three,B,x\n"


def sheet(day, settings="", tables="", entry=""):
    """Due on that day of January 2040."""
    return f"opens = 2040-01-01\ndue = 2040-01-{day:02}\n{settings}\n{tables}\n{LECTURE}{entry}"


class TermCourse(School):
    def __init__(self, root, monkeypatch, rules="", language="en", **sheets):
        self.root, self.monkeypatch, self.browsers = root, monkeypatch, {}
        self.language = language
        self.rules(rules)
        self.write("roster.csv", ROSTER)
        self.at("01-02")
        for name, text in sheets.items():
            self.put(name, text)
            generate(course := Course(root), course.sheet(name), ("ipynb",))
        self.links = links(self)
        self.site = Site(root)
        self.app = application(self.site)

    def rules(self, text):
        self.write(
            "course.toml", f'title = "Kurs"\nlanguage = "{self.language}"\nsecret = "for tests"\n{text}'
        )

    def put(self, name, text):
        self.write(f"sheets/{name}.toml", f'title = "Blatt {name}"\n{text}')

    def at(self, day, time="12:00"):
        self.monkeypatch.setattr(dates, "now", lambda: datetime.fromisoformat(f"2040-{day} {time}+01:00"))

    def visit(self, who):
        if who not in self.browsers:
            self.browsers[who] = Visitor(self.app, self.links[who])
        return self.browsers[who]

    def send(self, who, name, answers=RIGHT):
        self.visit(who).open(f"/sheets/{name}")
        return self.visit(who).post(f"/sheets/{name}", action="hand-in", **answers)

    def settle(self):
        while self.site.grader.step():
            pass

    def table(self, **options):
        """The rows of the term's table by student, as `blattwerk grades` writes them."""
        course = Course(self.root)
        header, *rows = term_rows(course, course_exports(course).term(Exported(), **options))
        return {row[0]: dict(zip(header, row, strict=True)) for row in rows}

    def csv(self, path):
        with (self.root / path).open(encoding="utf-8-sig") as file:
            return {row["id"]: row for row in csv.DictReader(file)}
