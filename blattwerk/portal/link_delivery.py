"""Getting the links to their people: the exported tables, and the letters."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import csv_bytes
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_column
from blattwerk.grader.platforms.mail import Letter, Mailing
from blattwerk.portal.links import Links, Person, people, read_links, update_links
from blattwerk.portal.lti.accounts import untie


def export_links(course: Course, url: str = "", replace: Sequence[str] = ()) -> Links:
    """Write the students' and the staff's tables. `replace` names those whose link is withdrawn first."""
    everyone = people(course)
    withdrawn = [_named(name, everyone) for name in replace]
    links = update_links(course.root, _checked(url or update_links(course.root).url), withdrawn)
    untie(course.root, [person.id for person in withdrawn if person.role == "student"])
    groups = group_column(course.roster)
    students = [
        [s.id, s.name, s.email, links.link(Person("student", s.id)), *groups[s.id]] for s in course.roster
    ]
    staff = [[person.id, links.link(person)] for person in everyone if person.role == "staff"]
    for path, rows in (
        (paths.links_table(course.root), [["id", "name", "email", "link", *groups[""]], *students]),
        (paths.links_table(course.root, staff=True), [["name", "link"], *staff]),
    ):
        write_file(path, csv_bytes(rows))
        path.chmod(0o600)
    return links


def _named(name: str, everyone: Sequence[Person]) -> Person:
    found = [person for person in everyone if name in (person.id, str(person))]
    if not found:
        hint = suggest(name, [person.id for person in everyone]) if len(everyone) <= 30 else ""
        raise BlattwerkError(f"'{name}' is no id in the roster and no name in `staff`. {hint}".strip())
    if len(found) > 1:
        raise BlattwerkError(f"'{name}' is both a student and staff. Write {found[0]} or {found[1]}.")
    return found[0]


def _checked(url: str) -> str:
    example = "as in --url https://ml.example.org"
    if not url:
        raise BlattwerkError(f"Give the address at which students reach the site, {example}")
    try:
        parts = urlsplit(url.strip())
    except ValueError as error:
        raise BlattwerkError(f"'{url}' is no address of a site. Write it {example}") from error
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise BlattwerkError(f"'{url}' is no address of a site. Write it {example}")
    return parts.geturl().rstrip("/")


def link_letters(course: Course) -> Mailing:
    """Write each student a letter with their link. One that was replaced is sent again."""
    links = read_links(course.root) if paths.site_links_file(course.root).exists() else None
    if links is None or not links.url:
        raise BlattwerkError("The site's address is not known yet. Run: blattwerk export links --url BASE")
    letters = []
    for student in course.roster:
        texts, link = (
            course.templates.texts("mail", course.language(student)),
            links.link(Person("student", student.id)),
        )
        fields = {"course": course.settings.title, "name": student.name or student.id, "link": link}
        subject, body = (texts[f"link_{key}"].format(**fields) for key in ("subject", "body"))
        letters.append(Letter(student, "link", link, subject, body))
    return Mailing(letters)
