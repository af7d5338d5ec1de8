import hashlib
import io
import json
import zipfile
from types import SimpleNamespace

import pytest

from blattwerk.files import dates
from blattwerk.generator.course.events import read_events
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake import take_in
from blattwerk.grader.intake.file_store import outputs_digest
from blattwerk.grader.intake.owners_table import read_owners
from blattwerk.grader.intake.sheet_notebooks import SheetNotebooks
from blattwerk.grader.intake.team_claims import ClassClaims, Inspection
from blattwerk.grader.status import History, Rules, team_status

ZONE = "Europe/Berlin"
# Invented students. The last two share a name.
STUDENTS = (
    Student("s001", "Erika Müller", "erika@example.org", "A", lms_id="4711", login="e_muel2s"),
    Student("s002", "Max Groß", "max@example.org", "A"),
    Student("s003", "Ana Díaz", "ana@example.org", "B"),
    Student("s004", "Kim Lee", "kim1@example.org"),
    Student("s005", "Kim Lee", "kim2@example.org"),
)


class Desk:
    """A course folder, a folder of downloads, and a TA who runs grade."""

    def __init__(self, folder):
        self.root, self.downloads = folder / "course", folder / "downloads"
        self.root.mkdir()
        self.students, self.settings = STUDENTS, {}

    @staticmethod
    def stamp(student):
        return "q1-" + hashlib.sha256(student.encode()).hexdigest()[:10]

    def notebook(self, owner, answer="4", *, sheet="blatt1", numbers=None, metadata=True):
        stamp = self.stamp(numbers or owner)
        cells = [
            ("markdown", f"# Blatt\n`blattwerk: {sheet} / {owner}`"),
            ("code", f"# blattwerk: {sheet} / {owner} / {stamp}\nf0 = 5"),
            ("code", f"q1_mean = {answer}"),
        ]
        about = {"format": 1, "sheet": sheet, "student": owner, "stamps": [stamp]}
        document = {
            "cells": [{"cell_type": kind, "metadata": {}, "source": source} for kind, source in cells],
            "metadata": {"blattwerk": about} if metadata else {},
        }
        return json.dumps(document).encode()

    @staticmethod
    def zipped(files, method=zipfile.ZIP_DEFLATED):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", method) as archive:
            for name, data in files.items():
                archive.writestr(zipfile.ZipInfo(name), data, method)
        return out.getvalue()

    def put(self, name, content):
        """Bytes as a file, or a dict of them as a zip or a folder."""
        path = self.downloads / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, bytes):
            path.write_bytes(content)
        elif name.endswith(".zip"):
            path.write_bytes(self.zipped(content))
        else:
            for inner, data in content.items():
                self.put(f"{name}/{inner}", data)
        return path

    def worksheet(self, *rows):
        header = "ID,Vollständiger Name,E-Mail-Adresse,Bewertung,Zuletzt geändert (Abgabe)"
        lines = [f'Teilnehmer/in{number},{name},{email},,"{time}"' for number, name, email, time in rows]
        return self.put("worksheet.csv", "\n".join([header, *lines]).encode("utf-8-sig"))

    @property
    def sheet(self):
        return Sheet(name="blatt1", title="Blatt 1", entries=(), **self.settings)

    def take(self, *paths, **options):
        return take_in(self.root, "blatt1", paths, zone=ZONE, **options)

    def grade(self, *paths, **options):
        self.holdings = self.take(*paths, **options)
        teams = {}
        for student in self.students:
            teams.setdefault((self.sheet.teams and student.team) or student.id, []).append(student.id)
        stamps = {self.stamp(team[0]): tuple(team) for team in teams.values()}
        result = self.assign(stamps)
        assert [account.file for account in result.files] == [s.file for s in self.holdings.submissions]
        assert not result.chosen.keys() & result.held.keys()
        graded = {(account.file, account.hash) for account in result.files if account.state == "graded"}
        assert graded == {(s.file, s.hash) for s in result.chosen.values()}
        assert all(account.reason for account in result.files if account.state != "graded")
        return result

    @staticmethod
    def answer(submission):
        return json.loads(submission.read())["cells"][-1]["source"].partition(" = ")[2]

    def assign(self, stamps):
        """Each team's status, as who has which file."""
        inspection = Inspection(lambda file: self.answer(file) == "...", outputs_digest)
        owners = read_owners(self.root, "blatt1")
        notebooks = SheetNotebooks(None, self.sheet, None)
        claims = ClassClaims(self.holdings, owners, self.sheet, self.students, stamps, inspection, notebooks)
        rules = Rules(self.sheet, {}, read_events(self.root, "blatt1"))
        all = [
            team_status(rules, History(team, claims.of_team(team)), dates.now()) for team in stamps.values()
        ]
        return SimpleNamespace(
            chosen={id: each.work for each in all for id in each.team if each.work},
            held={id: each.held for each in all for id in each.team if each.held},
            files=claims.accounts(claim for each in all for claim in each.files),
            resaved=tuple(each.team[0] for each in all if each.is_resaved),
        )

    def lateness(self, student, file):
        return Rules(self.sheet, {}, read_events(self.root, "blatt1")).deadline((student,)).cost_of(file)

    def answers(self, result):
        return {student: self.answer(submission) for student, submission in result.chosen.items()}

    @staticmethod
    def states(result):
        return [account.state for account in result.files]

    def snapshot(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.root.rglob("*.*")}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
