"""People who use the course site: in this process through Flask's client, or through the real command."""

import csv
import io
import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from html import unescape
from html.parser import HTMLParser

from school import LECTURE

from blattwerk.generator.course.course import Course
from blattwerk.portal.link_delivery import export_links

OPEN = "opens = 2020-01-01\n"
DUE = f"{OPEN}due = 2040-01-15T23:59:00\n"
SHEET = DUE + LECTURE  # The mean is 4, the squared bias 1 and the variance 8/3.


def links(school, url="http://localhost", replace=()):
    """Everyone's link, as the exported tables hold it."""
    export_links(Course(school.root), url, replace)
    rows = [
        row
        for name in ("links.csv", "staff-links.csv")
        for row in csv.DictReader(
            io.StringIO((school.root / "exports" / name).read_text(encoding="utf-8-sig"))
        )
    ]
    return {row.get("id") or row["name"]: row["link"] for row in rows}


def configure(school, text):
    school.write("course.toml", (school.root / "course.toml").read_text(encoding="utf-8") + text)


def words(response):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def previews_of(response):
    return {variable: part["notes"]["preview"] for variable, part in response.json["parts"].items()}


class Fields(HTMLParser):
    """What a browser would send for the page's text fields and hidden fields."""

    def __init__(self, html):
        super().__init__()
        self.values, self.textarea = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        if tag == "input" and (found["type"] in ("text", "hidden") or "checked" in found):
            self.values.setdefault(found["name"], []).append(found.get("value", ""))
        self.textarea = found["name"] if tag == "textarea" else None

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea], self.textarea = [data.removeprefix("\n")], None


class Visitor:
    """One browser without JavaScript. `form` is the page as it was last loaded."""

    def __init__(self, app, link):
        self.client = app.test_client()
        self.entered = self.get(link)
        self.form = Fields(self.entered.text).values

    def get(self, path):
        return self.client.get(path, follow_redirects=True, buffered=True)

    def open(self, path="/sheets/b"):
        page = self.get(path)
        self.form = Fields(page.text).values
        return page

    def post(self, path, headers=None, **fields):
        return self.client.post(path, data=self.form | fields, headers=headers, follow_redirects=True)

    def type(self, **answers):
        """As the page's script saves."""
        data = {name: self.form[name] for name in ("csrf", "stamps")} | answers
        return self.client.post("/sheets/b/draft", data=data, headers={"Accept": "application/json"})

    def save(self, **answers):
        """From the page as it was loaded, however old that is."""
        return self.post("/sheets/b", action="save", **answers)

    def hand_in(self, **answers):
        self.open()
        return self.post("/sheets/b", action="hand-in", **answers)

    def upload(self, notebook):
        data = notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()
        return self.post("/sheets/b/upload", notebook=(io.BytesIO(data), "work.ipynb"))


@contextmanager
def served(school, port=0, **options):
    """`blattwerk serve` as a process. It gets the attributes `address` and, once it has ended, `log`."""
    command = [sys.executable, "-m", "blattwerk", "serve", "--port", str(port)]
    with subprocess.Popen(
        command,
        cwd=school.root,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        **options,
    ) as process:
        try:
            first = process.stdout.readline()
            assert first.startswith("The site is at: "), first + process.stdout.read()
            process.address = first.split()[-1]
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            process.log = process.communicate(timeout=120)[0]
