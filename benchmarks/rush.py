"""The course site in the last minutes before a deadline, on loopback. Linux only.

With --starts, so many students also start a timed test in that minute, and each checks two answers.
Requests are sent at fixed times whether or not earlier ones have been answered, and are timed from then.
"""

import argparse
import http.client
import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import psutil
from harness import SHEET, hand_in, machine, make_course, row

from blattwerk.files import dates, paths
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.release.generate import generate
from blattwerk.grader.intake.hand_ins import store
from blattwerk.portal.links import Person, update_links

BLATTWERK = [sys.executable, "-m", "blattwerk"]
FORM = "application/x-www-form-urlencoded"
ANSWERS = ["{}/7", "{},25", "({} - 4)^2 + 8/3", r"\frac{{{}}}{{3}}", "sqrt({})/2", "sigma^2/k + {}", "{} +"]
TEST = "test"
PICTURE_KB = 100  # of saved output in each upload


@dataclass
class Times:
    seconds: list[float] = field(default_factory=list)
    failures: int = 0

    def take(self, due: float, request: Callable[[], bool]) -> None:
        time.sleep(max(0, due - time.monotonic()))
        try:
            self.failures += not request()
        except OSError:
            self.failures += 1
        self.seconds.append(time.monotonic() - due)

    def report(self, name: str) -> None:
        ranked = sorted(self.seconds)
        shares = (ranked[int(share * (len(ranked) - 1))] for share in (0.5, 0.95, 1))
        row(name, len(ranked), self.failures, *(f"{each * 1000:.0f} ms" for each in shares))


class Student:
    """Each request has a connection of its own, as from a reverse proxy."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self.cookie = port, ""
        self.cookie = self.send(f"/enter/{token}")[0].headers["Set-Cookie"].partition(";")[0]
        page = self.send(f"/sheets/{SHEET}")[1].decode()
        self.form = dict(re.findall(r'name="(csrf|stamps)" value="([^"]*)"', page))
        self.test_form, self.checks = dict[str, str](), list[str]()
        self.variables = re.findall(r'data-part="(\w+)"', page)

    def send(
        self, path: str, body: bytes | None = None, kind: str = FORM
    ) -> tuple[http.client.HTTPResponse, bytes]:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(
                "POST" if body else "GET", path, body, {"Cookie": self.cookie, "Content-Type": kind}
            )
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def type(self) -> bool:
        answer = {random.choice(self.variables): random.choice(ANSWERS).format(random.randrange(1, 10**5))}
        response, reply = self.send(f"/sheets/{SHEET}/draft", urlencode(self.form | answer).encode())
        return response.status == 200 and b"span" in reply

    def start(self) -> bool:
        """Until the test's page has been read."""
        response, _ = self.send(f"/sheets/{TEST}/start", urlencode(self.form).encode())
        page = self.send(f"/sheets/{TEST}")[1].decode()
        self.test_form = dict(re.findall(r'name="(csrf|stamps)" value="([^"]*)"', page))
        self.checks = re.findall(r'name="check" value="([^"]*)"', page)
        random.shuffle(self.checks)
        return response.status == 303 and bool(self.checks)

    def check(self) -> bool:
        """Of a wrong answer, which takes the marker longest."""
        variable = (button := self.checks.pop()).split()[0]
        form = self.test_form | {"check": button, variable: f"{random.randrange(100, 10**4)}/7"}
        response, reply = self.send(f"/sheets/{TEST}/draft", urlencode(form).encode())
        return response.status == 200 and "verdict" in json.loads(reply)["help"][variable]

    def upload(self, notebook: bytes, receipts: dict[str, float]) -> bool:
        """Until the receipt has been read. `receipts` gets its code, with the time of sending."""
        sent = time.monotonic()
        head = "--cut\r\nContent-Disposition: form-data; name="
        body = f'{head}csrf\r\n\r\n{self.form["csrf"]}\r\n{head}notebook; filename="a.ipynb"\r\n\r\n'.encode()
        body += notebook + b"\r\n--cut--\r\n"
        response, _ = self.send(f"/sheets/{SHEET}/upload", body, "multipart/form-data; boundary=cut")
        if response.status != 303:
            return False
        receipts[response.headers["Location"][-12:]] = sent
        return b'class="arrived"' in self.send(response.headers["Location"])[1]


def prepare(root: Path, students: int, has_test: bool = False) -> Path:
    """A course in which everyone has handed in once and is graded. Returns the folder of those notebooks."""
    sheet = paths.sheet_file(make_course(root, students), SHEET)
    test = (
        b"opens = 2020-01-01\nduration = 60\nshuffle = true\nchecks = 3\ncheck_cost = 0.1\nhint_cost = 0.1\n"
    )
    if has_test:
        paths.sheet_file(root, TEST).write_bytes(test + sheet.read_bytes())
    sheet.write_bytes(b"opens = 2020-01-01\ndue = 2099-01-01\n" + sheet.read_bytes())
    course = Course(root)
    generate(course, course.sheet(SHEET), ["ipynb"])
    if has_test:
        generate(course, course.sheet(TEST), ["ipynb"])
    inbox = hand_in(root)
    for folder in inbox.iterdir():
        store(
            root, SHEET, folder.name, dates.now(), "upload", (folder / SHEET / f"{SHEET}.ipynb").read_bytes()
        )
    subprocess.run([*BLATTWERK, "grade", SHEET], cwd=root, check=True, capture_output=True)
    return inbox


@contextmanager
def serving(root: Path) -> Iterator[tuple[psutil.Process, int]]:
    with subprocess.Popen([*BLATTWERK, "serve", "--port", "0"], cwd=root, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield psutil.Process(server.pid), int(server.stdout.readline().rpartition(b":")[2])
        finally:
            server.terminate()
            server.communicate()


def watch_results(root: Path, receipts: dict[str, float], times: Times, end: float) -> None:
    """Time each hand-in until results.json names its file. One that is a minute overdue has failed."""
    path, seen = paths.results_file(root, SHEET), None
    while time.monotonic() < end + (60 if receipts else 1):
        if (version := versions(path)) != seen:
            data, seen = path.read_bytes(), version
            for code in [code for code in list(receipts) if code.encode() in data]:
                times.seconds.append(time.monotonic() - receipts.pop(code))
        time.sleep(0.1)
    times.failures = len(receipts)


def with_picture(notebook: bytes) -> bytes:
    picture = random.randbytes(PICTURE_KB * 512).hex()
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
    return notebook.replace(b'"outputs": []', f'"outputs": [{json.dumps(output)}]'.encode(), 1)


def family(server: psutil.Process) -> list[psutil.Process]:
    return [server, *server.children(recursive=True)]


def spent(server: psutil.Process) -> float:
    return float(sum(sum(each.cpu_times()[:2]) for each in family(server)))


def rush(root: Path, inbox: Path, size: argparse.Namespace) -> None:
    links, ids = update_links(root), [student.id for student in Course(root).roster]
    typists, uploaders = ids[: size.typing], ids[-size.uploads :]
    notebooks = [with_picture((inbox / id / SHEET / f"{SHEET}.ipynb").read_bytes()) for id in uploaders]
    saves, uploads, results, receipts = Times(), Times(), Times(), dict[str, float]()
    starts, checks, starters = Times(), Times(), ids[size.typing :][: size.starts]
    threads = size.typing + size.uploads + size.starts + 1
    with serving(root) as (server, port), ThreadPoolExecutor(threads) as pool:
        students = {
            id: Student(port, links.token(Person("student", id))) for id in {*typists, *uploaders, *starters}
        }
        start, before = time.monotonic() + 2, spent(server)

        def type_along(place: int, student: Student) -> None:
            for second in range(size.seconds):
                saves.take(start + second + place / size.typing, student.type)

        def upload(place: int, student: Student) -> None:
            uploads.take(
                start + place * size.seconds / size.uploads,
                lambda: student.upload(notebooks[place], receipts),
            )

        def take_test(place: int, student: Student) -> None:
            starts.take(begun := start + place * size.seconds / size.starts, student.start)
            for pause in (5, 10):
                checks.take(max(begun + pause, time.monotonic()), student.check)

        watching = pool.submit(watch_results, root, receipts, results, start + size.seconds)
        jobs = [pool.submit(type_along, place, students[id]) for place, id in enumerate(typists)]
        jobs += [pool.submit(upload, place, students[id]) for place, id in enumerate(uploaders)]
        jobs += [pool.submit(take_test, place, students[id]) for place, id in enumerate(starters)]
        megabytes = 0.0
        while not all(job.done() for job in jobs):
            megabytes = max(megabytes, sum(each.memory_info().rss for each in family(server)) / 2**20)
            time.sleep(1)
        for job in jobs:
            job.result()
        busy = spent(server) - before
        watching.result()
        print(f"{machine()}; {size.students} students")
    row("Request", "Count", "Failed", "Median", "95th percentile", "Slowest")
    saves.report("Save and preview")
    uploads.report("Upload and receipt")
    results.report("From upload to results")
    if starters:
        starts.report("Start a test and read it")
        checks.report("Check an answer")
    count = sum(len(each.seconds) for each in (saves, uploads, starts, checks))
    print(f"The site's processes: at most {megabytes:.0f} MB together")
    print(f"Their processor time for each request: {busy / count * 1000:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (
        ("students", 1000),
        ("typing", 200),
        ("uploads", 300),
        ("seconds", 60),
        ("starts", 0),
    ):
        parser.add_argument(f"--{name}", type=int, default=default)
    size = parser.parse_args()
    with TemporaryDirectory() as folder:
        rush(Path(folder), prepare(Path(folder), size.students, bool(size.starts)), size)


if __name__ == "__main__":
    main()
