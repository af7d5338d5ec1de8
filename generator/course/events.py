"""events/SHEET.jsonl: what staff and students did that is neither a hand-in nor a mark.

The file only grows, by one line of JSON for each event. Nothing is edited or deleted: a later event takes an
earlier one back. To add a kind of event, subclass `Event` in this file.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Annotated, ClassVar, Literal, TypeVar

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import append_lines
from blattwerk.generator.course.privacy import make_private_folder

Time = Annotated[datetime, msgspec.Meta(tz=True)]


class Event(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    """Who did something, when, and whom it concerns. An event about one member holds for the whole team."""

    time: Time
    by: str  # a student's id, a name from `staff`, or a command
    students: tuple[str, ...] = ()

    # Whether marking reads it. If so, it makes the results of its students out of date.
    affects_marks: ClassVar[bool] = True
    # Whether it is about the team's work, so that a member who changes teams leaves it behind.
    stays_with_team: ClassVar[bool] = False


class Extension(Event, frozen=True, kw_only=True, tag="extension"):
    """Replaces the students' earlier `Extension`. Without `until`, it only takes that back.

    One for a tutorial `group` replaces only that group's. Its `students` are the members at the time, who
    keep it if they change groups.
    """

    until: Time | None
    reason: str = ""
    group: str = ""

    affects_marks = False  # It reaches them through the deadline.


class Excused(Event, frozen=True, kw_only=True, tag="excused"):
    """Whether the sheet is left out of these students' term. It wins over the sheet's `excused`.

    Unlike other events, it does not hold for their team mates.
    """

    is_excused: bool = True
    reason: str = ""

    affects_marks = False


class GaveUp(Event, frozen=True, kw_only=True, tag="gave_up"):
    """A student gave up the team's further hand-ins, to see the feedback."""

    affects_marks = False


class FeedbackSent(Event, frozen=True, kw_only=True, tag="feedback_sent"):
    """Feedback or solutions were first shown, mailed or exported."""

    affects_marks = False


class LateDaysPromised(Event, frozen=True, kw_only=True, tag="late_days_promised"):
    """A receipt counted `days` as free for work of the time `handed_in`, so no other sheet may take them."""

    days: int
    handed_in: Time

    affects_marks = False  # It reaches the other sheets through their deadlines.


class LeftTeam(Event, frozen=True, kw_only=True, tag="left_team"):
    """`generate` moved a student to another team. Their work stays with the old one."""

    team: str
    mate: str  # one who stayed
    hand_ins: tuple[str, ...]  # the names of their files on the site

    affects_marks = False  # It reaches them through whose the files are.


class FileMarked(Event, frozen=True, kw_only=True, tag="file_marked"):
    """The points that a person gave to this team are about the file with this hash, or about no one file."""

    file: str

    affects_marks = False


class DetachedMark(msgspec.Struct, frozen=True):
    """A row of the overrides table, without its student."""

    variable: str
    points: str
    comment: str
    answer: str | None
    meant: str
    by: str
    when: str = ""


class MarksDetached(Event, frozen=True, kw_only=True, tag="marks_detached"):
    """A marked file turned out not to be this team's. Its points wait here for its real owner."""

    file: str
    marks: tuple[DetachedMark, ...]

    affects_marks = False


class ShowSolutions(Event, frozen=True, kw_only=True, tag="show_solutions"):
    """Staff asked for worked solutions in the feedback, as `grade --solutions` does, or took that back."""

    wanted: bool

    affects_marks = False


class PagePlaced(Event, frozen=True, kw_only=True, tag="page_placed"):
    """A scanned page is this `page` of this `paper`, whatever its code says.

    Page 0 attaches it as a loose page. An empty `paper` sets it aside, and None takes the decision back.
    """

    scan: str
    paper: str | None
    page: int = 0


class PageMissing(Event, frozen=True, kw_only=True, tag="page_missing"):
    """Whether a page that was never scanned counts as empty."""

    paper: str
    page: int
    is_empty: bool


class PaperGiven(Event, frozen=True, kw_only=True, tag="paper_given"):
    """Who wrote on a paper or an extra sheet. Empty if nobody did, and None takes the decision back."""

    paper: str
    to: str | None


class BoxRead(Event, frozen=True, kw_only=True, tag="box_read"):
    """What a person read in a result box, as a typed answer. None takes it back."""

    paper: str
    variable: str
    text: str | None
    pictures: str  # a digest of the pages that they were shown
    is_picked: bool = False  # one of the offered answers, so the paper may spell or round it otherwise


class ExamRemark(Event, frozen=True, kw_only=True, tag="exam_remark"):
    """The students were absent or cheated. Empty for neither. It wins over the sheet's [grades]."""

    remark: Literal["absent", "cheated", ""]

    affects_marks = False


class ShowExams(Event, frozen=True, kw_only=True, tag="inspection"):
    """Staff let the students see their marked exams, or ended that."""

    is_open: bool

    affects_marks = False


class InGroup(Event, frozen=True, kw_only=True, tag="in_group"):
    """The students were in a group that the sheet's file gives an extension. They keep it if they move."""

    group: str

    affects_marks = False


class Marked(Event, frozen=True, kw_only=True, tag="marked"):
    """The team's points for these parts are new or have changed, which starts their period for objections."""

    points: dict[str, float]

    affects_marks = False
    stays_with_team = True


class Objection(Event, frozen=True, kw_only=True, tag="objection"):
    """A student disputes the `points` of one part. `label` is its name on their sheet, such as "1 a)"."""

    variable: str
    label: str
    points: float
    text: str

    affects_marks = False
    stays_with_team = True


class Reply(Event, frozen=True, kw_only=True, tag="reply"):
    """The answer to the part's last objection, and the `points` that it has now."""

    variable: str
    points: float
    text: str

    affects_marks = False  # New points are an override.
    stays_with_team = True


class TakenBack(Event, frozen=True, kw_only=True, tag="taken_back"):
    """Staff removed a decision from a table in overrides/."""

    about: str  # a variable, or a file's name

    affects_marks = False  # It reaches them through the table.


class DraftCounted(Event, frozen=True, kw_only=True, tag="draft_counted"):
    """Staff handed in the team's draft."""

    affects_marks = False


class Uploaded(Event, frozen=True, kw_only=True, tag="uploaded"):
    """Staff gave these files in the browser, as `grade` takes them. `dated` is the time for undated work."""

    files: tuple[str, ...]
    dated: Time | None = None

    affects_marks = False


class HintShown(Event, frozen=True, kw_only=True, tag="hint_shown"):
    """A student revealed a part's next hint. `cost` is the share of the part that the page named for it."""

    variable: str
    number: int  # from 1
    cost: float
    text: dict[str, str]  # Markdown, by language

    stays_with_team = True


CheckVerdict = Literal["correct", "follow_through", "mistake", "imprecise", "wrong_form", "wrong", "review"]


class Checked(Event, frozen=True, kw_only=True, tag="checked"):
    """A student had one answer marked. `verdict` and `text` are all that they were told."""

    variable: str
    stamp: str
    answer: str
    verdict: CheckVerdict  # "review" uses no check
    is_failed: bool = False
    cost: float = 0  # the share of the part that the page named for a failure
    mistake: str = ""
    text: dict[str, str] = {}  # about the mistake: Markdown, by language
    # The verdict holds only while these stay: a hash of the `truth`, the `upload`, answers by variable.
    rests_on: dict[str, str] = {}

    stays_with_team = True


class Started(Event, frozen=True, kw_only=True, tag="started"):
    """A student started the clock of a timed test, for the whole team."""

    stays_with_team = True


class MoreTime(Event, frozen=True, kw_only=True, tag="more_time"):
    """The students' extra minutes in a timed test. It wins over the sheet's [extra_minutes]."""

    minutes: int
    reason: str = ""


E = TypeVar("E", bound=Event)
_DECODER = msgspec.json.Decoder(reduce(or_, Event.__subclasses__()))
_UNFINISHED_NUMBER = (b"-", b".", b"e")  # msgspec calls such an end invalid, not truncated.


@dataclass(frozen=True, eq=False)
class Events:
    """A sheet's events in the order in which they were recorded, which no change of the clock disturbs."""

    all: tuple[Event, ...] = ()
    _places: Mapping[object, tuple[int, ...]] = field(default_factory=dict)  # by student, and by kind

    def plus(self, new: Iterable[Event]) -> "Events":
        new, added = tuple(new), defaultdict[object, list[int]](list)
        for place, event in enumerate(new, len(self.all)):
            for key in (type(event), *event.students):
                added[key].append(place)
        places = {key: (*self._places.get(key, ()), *each) for key, each in added.items()}
        return Events(self.all + new, {**self._places, **places})

    def about(self, team: Iterable[str]) -> list[Event]:
        places = {place for student in team for place in self._places_of(student)}
        return [self.all[place] for place in sorted(places)]

    def _places_of(self, student: str) -> Sequence[int]:
        """The places of a student's events, without those that stayed with a team that they have left."""
        own = self._places.get(student, ())
        if LeftTeam not in self._places:
            return own
        left = max((place for place in own if isinstance(self.all[place], LeftTeam)), default=-1)
        return [place for place in own if place > left or not self.all[place].stays_with_team]

    def of_kind(self, kind: type[E]) -> list[E]:
        events = (self.all[place] for place in self._places.get(kind, ()))
        return [event for event in events if isinstance(event, kind)]


def record_events(root: Path, sheet: str, *events: Event) -> None:
    """Append events, and return once they are on the disk. It does not wait for the course's lock."""
    from filelock import FileLock

    path = paths.events_file(root, sheet)
    make_private_folder(path.parent)
    with FileLock(paths.lock_file(path.parent)):
        append_lines(path, map(msgspec.json.encode, events))


class EventReader:
    """Reads a sheet's events. Asked again, it decodes only the lines that were added."""

    def __init__(self, root: Path, sheet: str) -> None:
        self._path = paths.events_file(root, sheet)
        self._known = b"", Events()

    def read(self) -> Events:
        data = self._path.read_bytes() if self._path.exists() else b""
        seen, events = self._known if data.startswith(self._known[0]) else (b"", Events())
        events = events.plus(self._decode(data[len(seen) :].split(b"\n")))
        if data.endswith(b"\n"):
            self._known = data, events
        return events

    def _decode(self, lines: Sequence[bytes]) -> Iterable[Event]:
        for line in filter(None, (line.removeprefix(b"\xef\xbb\xbf").strip(b"\0\r\t ") for line in lines)):
            try:
                yield _DECODER.decode(line)
            except (msgspec.DecodeError, UnicodeError) as error:
                # A line that a crash cut off was never confirmed to anybody.
                if "truncated" not in str(error) and not line.endswith(_UNFINISHED_NUMBER):
                    raise BlattwerkError(
                        f"{self._path} has a line that is damaged or from a newer Blattwerk ({error}): "
                        f"{line[:80].decode(errors='replace')}. Restore the file from a backup, or upgrade."
                    ) from error


def read_events(root: Path, sheet: str) -> Events:
    return EventReader(root, sheet).read()
