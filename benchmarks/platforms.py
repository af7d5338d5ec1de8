"""What Canvas, ILIAS and an LTI platform give to an export, and a check of what each gets back."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from zipfile import ZipFile

from harness import SHEET, results_of

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.portal.lti.accounts import Account, Membership, editing_accounts
from blattwerk.portal.lti.grades import SCORE_SCOPE
from blattwerk.portal.lti.tool import key_set


def settled_points(course: Course) -> dict[str, float]:
    students = results_of(course.root, SHEET).students
    points = {id: result.points for id, result in students.items() if result.status == "graded"}
    assert points, "No grade is settled, so the exports have nothing to do. Take more students."
    return points


@contextmanager
def canvas(course: Course) -> Iterator[None]:
    """Write gradebook.csv, and afterwards check that every settled grade was filled in."""
    column, most = "Blatt 1 (71)", results_of(course.root, SHEET).students["s001"].max_points
    header = f"Student,ID,SIS User ID,SIS Login ID,Section,{column}\n    Points Possible,,,,,{most}\n"
    rows = "".join(f"{s.name},{n},{s.id},{s.email},ML,\n" for n, s in enumerate(course.roster, 9001))
    write_file(course.root / "gradebook.csv", (header + rows).encode())
    yield
    text = (paths.exports_folder(course.root, SHEET) / "canvas-gradebook.csv").read_text("utf-8-sig")
    _, *students = csv.DictReader(text.splitlines())
    assert {row["SIS User ID"]: float(row[column]) for row in students if row[column]} == settled_points(
        course
    )


@contextmanager
def ilias(course: Course) -> Iterator[None]:
    """Write empty.zip, and afterwards check that everyone with a settled grade has feedback in the export."""
    folders = {
        s.id: f"multi_feedback_Blatt_1_77/Student_Invented_{s.id}_{n}"
        for n, s in enumerate(course.roster, 9001)
    }
    with ZipFile(course.root / "empty.zip", "w") as template:
        for folder in folders.values():
            template.mkdir(folder)
    yield
    with ZipFile(paths.exports_folder(course.root, SHEET) / "ilias-feedback.zip") as export:
        zipped = {member.filename for member in export.infolist() if member.file_size}
    assert zipped == {f"{folders[id]}/{SHEET}-feedback.html" for id in settled_points(course)}


@contextmanager
def lti(course: Course) -> Iterator[None]:
    """Run a platform on loopback, and afterwards check that every settled grade was posted.

    It answers at once and checks no signature, so that the time is Blattwerk's own.
    """
    posted: dict[str, float] = {}

    class Platform(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(200)
            self.end_headers()
            if self.path == "/token":
                self.wfile.write(b'{"access_token": "benchmark", "expires_in": 3600}')
            else:
                score = json.loads(body)
                posted[score["userId"]] = score["scoreGiven"]

    with HTTPServer(("127.0.0.1", 0), Platform) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with _registered(course, f"http://127.0.0.1:{server.server_port}"):
            yield
        server.shutdown()
    assert posted == settled_points(course)


@contextmanager
def _registered(course: Course, address: str) -> Iterator[None]:
    """The course as it is once the platform knows its key and every student has opened the activity."""
    key_set(course.root)
    with editing_accounts(course.root) as accounts:
        for student in course.roster:
            member = Membership(scope=[SCORE_SCOPE], columns={SHEET: f"{address}/items/1"})
            accounts.students[student.id] = Account(address, student.id, {"1": member})
    settings = course.root / "course.toml"
    before = settings.read_text()
    urls = "".join(f'{name}_url = "{address}/{name}"\n' for name in ("auth", "token", "keys"))
    settings.write_text(f'{before}[lti]\nissuer = "{address}"\nclient_id = "tool"\ndeployment_id = 1\n{urls}')
    yield
    settings.write_text(before)
