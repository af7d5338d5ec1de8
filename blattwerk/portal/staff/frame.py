"""What all staff pages share: the sheet and students that a request is about, texts, links and the frame."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from time import monotonic
from typing import Any, Generic, TypeVar
from urllib.parse import parse_qsl, urlencode

from flask import Response, abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import parse_time
from blattwerk.generator.course.templates import BUILT_IN
from blattwerk.generator.render.markup import to_html, to_inline_html
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.review.search import Search
from blattwerk.portal import limits
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.sessions import session_id
from blattwerk.portal.site import Site, enrolment, language, page_context, person
from blattwerk.portal.staff.jobs import StaffJob
from blattwerk.portal.staff.selection import Selection, selections
from blattwerk.portal.staff.staff_sheet import StaffSheet
from blattwerk.portal.staff.translation import translated

T = TypeVar("T")
SaveError = BlattwerkError | OSError

PAGE_SIZE = 50
_TOPICS = ("sheet", "site", *sorted(path.stem for path in (BUILT_IN / "texts").glob("staff*.toml")))


@dataclass(frozen=True)
class Tab:
    """An entry of the navigation. It is also marked on the other pages of its `area`, a blueprint's name."""

    endpoint: str
    text: str  # a key of the texts
    area: str = ""
    count: Callable[[], int] = lambda: 0
    is_urgent: bool = True  # whether the count is of things that wait
    is_shown: Callable[[], bool] = lambda: True

    @property
    def is_current(self) -> bool:
        return request.endpoint == f"staff.{self.endpoint}" or request.blueprint == f"staff.{self.area}"


@dataclass(frozen=True)
class Notice:
    text: str
    link: str = ""  # to look again at what was saved


@dataclass
class Workplace:
    """What the staff's application keeps between requests."""

    site: Site
    course_tabs: Sequence[Tab]
    sheet_tabs: Sequence[Tab]
    notices: dict[str, Notice] = field(default_factory=dict)  # for each session's next page
    jobs: dict[str, StaffJob] = field(default_factory=dict)
    visited: float = field(default_factory=monotonic)  # when staff last asked for anything

    def sheet(self, issued: IssuedSheet) -> StaffSheet:
        return self.site.records.kept(("staff", issued.sheet.name), issued, partial(StaffSheet, issued))


def workplace() -> Workplace:
    found: Workplace = current_app.extensions["staff"]
    return found


def site() -> Site:
    return workplace().site


def user() -> str:
    """The name under which decisions are recorded."""
    return person().id


def sheet() -> StaffSheet:
    """The sheet that the address names."""
    if "sheet" not in g:
        g.sheet = workplace().sheet(site().records.assignment(enrolment().course, g.sheet_name) or abort(404))
        g.progress = _progress(g.sheet)  # First, so that a change while the page is made is not missed.
    found: StaffSheet = g.sheet
    return found


def all_sheets() -> list[StaffSheet]:
    return [workplace().sheet(issued) for issued in site().records.assignments(enrolment().course)]


def selection() -> Selection:
    """The students whom lists and queues show: the user's own groups, until they choose others."""
    choices = _selections()
    return choices.get(request.args.get("group", "")) or next(iter(choices.values()))


def _selections() -> dict[str, Selection]:
    course = enrolment().course
    return site().records.kept(("selections", user()), course, partial(selections, course, user()))


def find_students(query: str) -> list[str]:
    """Search the whole roster, whichever groups are shown."""
    course = enrolment().course
    return site().records.kept("search", course, lambda: Search(course.roster)).find(query)


def one_student(query: str, among: Container[str] | None = None) -> str:
    """The id of the student whom a form names."""
    found = [id for id in find_students(query) if among is None or id in among] if query.strip() else []
    if len(found) == 1:
        return found[0]
    some = ", ".join(map(named, found[:5]))
    raise Refused("fits_several" if found else "fits_nobody", query=query[:80], count=len(found), some=some)


def named(student: str) -> str:
    return f"{enrolment().students[student].name} ({student})".strip()


def link(endpoint: str, **values: Any) -> str:
    """The address of a staff page, such as "files.file". It keeps this request's sheet and groups."""
    endpoint = f"staff.{endpoint}"
    if current_app.url_map.is_endpoint_expecting(endpoint, "sheet"):
        values.setdefault("sheet", g.get("sheet_name"))
    values.setdefault("group", request.args.get("group") or None)
    return url_for(endpoint, **values)


def this_page(**changes: Any) -> str:
    """This page's address, with some of its arguments changed."""
    path = link(str(request.endpoint).removeprefix("staff."), group=None, **request.view_args or {})
    changed = {name: "" if value is None else str(value) for name, value in changes.items()}
    return _changed(f"{path}?{urlencode(request.args)}", language="", **changed)


def _changed(address: str, **changes: str) -> str:
    """An address with some of its arguments changed. An empty one is left out."""
    path, _, query = address.partition("?")
    arguments = {name: value for name, value in (dict(parse_qsl(query)) | changes).items() if value}
    return f"{path}?{urlencode(arguments)}" if arguments else path


def texts() -> dict[str, Any]:
    templates, spoken = enrolment().course.templates, language()

    def merge() -> dict[str, Any]:
        return {key: text for topic in _TOPICS for key, text in templates.texts(topic, spoken).items()}

    if "staff_texts" not in g:
        g.staff_texts = site().records.kept(("staff texts", spoken), templates, merge)
    found: dict[str, Any] = g.staff_texts
    return found


def say(key: str, /, **fields: Any) -> str:
    """A text with its fields filled in. Of a pair of texts, the first is for a `count` of 1."""
    text = texts()[key]
    chosen: str = text[fields["count"] != 1] if isinstance(text, list) else text
    return chosen.format(limits=limits, **fields)


def from_engine(sentence: str, note: str = "") -> str:
    """One of the engine's English sentences, in the user's language. `note` is its key, if it has one."""
    return translated(enrolment().course.templates, language(), sentence, note)


def explain(error: SaveError) -> str:
    if isinstance(error, Refused):
        return say(error.key, **error.fields)
    return from_engine(str(error))


def status_of(error: SaveError | None) -> int:
    return 200 if error is None else 409 if isinstance(error, Outdated) else 422


def form_page(
    show: Callable[[SaveError | None], ResponseReturnValue], save: Callable[[], ResponseReturnValue]
) -> ResponseReturnValue:
    """Show a page, or save its posted form. If that fails, show the page again with the error."""
    if request.method != "POST":
        return show(None)
    try:
        return save()
    except (BlattwerkError, OSError) as error:
        return show(error)


def saved(text: str, address: str, again: str = "") -> ResponseReturnValue:
    """Have a decision marked, and go to `address`, which shows `text` and a link to look `again`."""
    if "sheet_name" in g:
        site().grader.wake(g.sheet_name)
    workplace().notices[session_id("staff")] = Notice(text, again)
    return redirect(address, 303)


def is_refresh() -> bool:
    """Whether an open page is only fetching its marks again."""
    return "X-Refresh" in request.headers


def _progress(sheet: StaffSheet) -> dict[str, Any]:
    """Whether the sheet's results are up to date. An open page asks for this, and follows `version`."""
    grader, name = site().grader, sheet.name
    error, jobs = grader.error(name), list(workplace().jobs.values())
    running = sum(job.is_running for job in jobs if job.order.sheet == name)
    return {
        "behind": bool(running) or grader.is_behind(name),
        "error": error and say("grading_failed", cause=from_engine(error)),
        "version": f"{sheet.version}-{running}",
    }


def render(name: str, status: int = 200, /, address: str = "", **context: Any) -> Response:
    """Render templates/staff/NAME.html.j2, which extends staff/frame.html.j2.

    Give `address` if the page answers a form that was sent to another address than its own.
    """
    html = enrolment().course.templates.render(f"staff/{name}.html.j2", **_page_context(address) | context)
    return Response(html.encode("utf-8", "replace"), status, mimetype="text/html")


def fragment(name: str, macro: str, /, **arguments: Any) -> str:
    """Call one macro of templates/staff/NAME.html.j2, for a script that replaces a piece of a page."""
    macros = enrolment().course.templates.macros(f"staff/{name}.html.j2", **_context())
    return str(getattr(macros, macro)(**arguments))


def _page_context(address: str) -> dict[str, Any]:
    return _context() | {
        "progress": g.progress if "sheet_name" in g else None,
        "notice": None if is_refresh() else workplace().notices.pop(session_id("staff"), None),
        "address": address or this_page(),
    }


def _context() -> dict[str, Any]:
    common = page_context()
    return common | {
        "texts": texts(),
        "say": say,
        "url": link,
        "this_page": this_page,
        "changed": _changed,
        "explain": explain,
        "from_engine": from_engine,
        "html": to_html,
        "inline": to_inline_html,
        "now": g.now,
        "zone": enrolment().course.settings.timezone,
        "is_local": site().local is not None,
        "roster": enrolment().students,
        "selection": selection(),
        "selections": _selections(),
        "has_groups": len(_selections()) > 1,
        "workplace": workplace(),
        "sheet": sheet() if "sheet_name" in g else None,
        "arguments": request.args,
        "moment": partial(_moment, common["when"]),
        "error": None,
    }


def _moment(when: Callable[[datetime], str], text: str) -> str:
    """A time from a table in overrides/, where a person may have typed anything."""
    try:
        return when(parse_time(text, enrolment().course.settings.timezone))
    except BlattwerkError:
        return text


@dataclass(frozen=True)
class ListPage(Generic[T]):
    """One page of a long list."""

    rows: Sequence[T]
    number: int
    last: int
    total: int


def paged(rows: Sequence[T], size: int | None = None) -> ListPage[T]:
    size = size or PAGE_SIZE
    last = max(1, -(-len(rows) // size))
    number = min(max(1, request.args.get("page", 1, type=int)), last)
    return ListPage(rows[(number - 1) * size : number * size], number, last, len(rows))
