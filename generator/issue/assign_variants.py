"""Drawing a variant for everyone in the roster who has none yet. No issued variant is ever removed."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from blattwerk.errors import BlattwerkError, naming
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import check_ids
from blattwerk.generator.course.settings import Entry, Sheet
from blattwerk.generator.issue.layout import entry_place
from blattwerk.generator.issue.record import (
    Edition,
    Issued,
    IssuedEntry,
    Record,
    StoredVariant,
    pack,
    read_issued,
)
from blattwerk.generator.issue.renames import apply_renames, differences, suspected_rename
from blattwerk.generator.issue.teams import as_issued, changed_teams, record_teams, spare_holders, teams
from blattwerk.generator.model.draw import Drawer, identity, store
from blattwerk.generator.model.exercise import REVISION
from blattwerk.generator.model.rng import Rng
from blattwerk.variables import prefix, variable_name
from blattwerk.workers import Progress, silent, spread

DrawJob = tuple[str, str, int, int]  # entry id, team or student, the entry's number, its edition


class _Dealer:
    def __init__(self, course: Course, sheet: Sheet) -> None:
        self.secret, self.sheet = course.secret, sheet
        self.drawers = {}
        for entry in sheet.entries:
            with naming(entry_place(sheet, entry.id)):
                self.drawers[entry.id] = Drawer(course.library.load(entry.use), entry.options, entry.given)

    def __call__(self, job: DrawJob, taken: set[bytes] | tuple[()] = ()) -> StoredVariant:
        entry, team, number, edition = job
        seed = (self.sheet.name, entry, team, edition)
        with naming(entry_place(self.sheet, entry)):
            variant = self.drawers[entry].draw(Rng(self.secret, *seed), taken).variant
        given, orders = store(variant.givens), dict(variant.orders)
        content = msgspec.json.encode([seed, variant.exercise.name, variant.options, given, orders])
        stamp = f"{prefix(number)}-{hmac.digest(self.secret.encode(), content, 'sha256').hex()[:10]}"
        return StoredVariant(edition, stamp, pack(given), pack(orders))


@contextmanager
def _dealer(course: Course, sheet: Sheet) -> Iterator[Callable[[DrawJob], StoredVariant]]:
    yield _Dealer(course, sheet)


def issue(
    course: Course,
    sheet: Sheet,
    *,
    reissue: bool = False,
    renames: Mapping[str, str] | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> tuple[Issued, list[str]]:
    """Give everyone a variant. Returns the record, not yet saved, and notices for the instructor."""
    issued = read_issued(course.root, sheet.name) or Issued()
    sheet = _with_issued_revisions(course, sheet, issued)
    dealer = _Dealer(course, sheet)
    _check_newcomers(course, issued)
    apply_renames(issued, course.library, (entry.id for entry in sheet.entries), renames or {})
    for entry in sheet.entries:
        _register(issued, sheet, entry, dealer.drawers[entry.id], reissue)
    record_teams(course, sheet, issued, reissue=reissue)
    students = as_issued(course, sheet, issued)
    notices = changed_teams(course, sheet, students)
    wanted: dict[DrawJob, list[str]] = {}
    elsewhere = _given_elsewhere(course, sheet)
    for team, members in sorted(teams((*students, *spare_holders(course, sheet))).items()):
        records = {id: issued.students.setdefault(id, {}) for id in sorted(m.id for m in members)}
        held, ids = {id for record in records.values() for id in record}, list(records)
        repeats = Counter(name for id in ids for name in elsewhere.get(id, ()))
        for entry in _selection(sheet, held, repeats, (course.secret, sheet.name, team)):
            known = issued.entries[entry.id]
            edition = len(known.editions) - 1
            stamps = _share_within_team(records, entry.id, edition)
            if not stamps:
                wanted[entry.id, team, known.number, edition] = ids
            elif len(stamps) > 1:
                notices.append(f"The members of {team} keep the different numbers they were given earlier.")
    drawn = spread(partial(_dealer, course, sheet), list(wanted), "Drawing", workers, progress)
    notices += _hand_out(issued, dealer, dict(zip(wanted, drawn, strict=True)), wanted)
    return issued, list(dict.fromkeys(notices))


def _share_within_team(records: dict[str, Record], entry: str, edition: int) -> set[str]:
    """Give members without a variant of this edition a teammate's. Returns the stamps that the team holds."""
    current = {
        id: record[entry][-1]
        for id, record in records.items()
        if entry in record and record[entry][-1].edition == edition
    }
    for id in records.keys() - current.keys() if current else ():
        records[id].setdefault(entry, []).append(next(iter(current.values())))
    return {stored.stamp for stored in current.values()}


def _with_issued_revisions(course: Course, sheet: Sheet, issued: Issued) -> Sheet:
    """Keep each entry at the revision that it was issued in, unless the sheet names another."""

    def kept(entry: Entry) -> Entry:
        edition = issued.entries[entry.id].editions[-1] if entry.id in issued.entries else None
        if edition is None or edition.use != entry.use:
            return entry
        with naming(entry_place(sheet, entry.id)):
            revision = course.library.load(entry.use).with_defaults(edition.options).get(REVISION)
        options = entry.options if revision is None else {REVISION: revision} | entry.options
        return msgspec.structs.replace(entry, options=options)

    return msgspec.structs.replace(sheet, entries=tuple(map(kept, sheet.entries)))


def _check_newcomers(course: Course, issued: Issued) -> None:
    """Check new ids against every sheet, so that no two sheets are issued to two spellings of one id."""
    if any(student.id not in issued.students for student in course.roster):
        for name in course.sheet_names():
            other = None
            with suppress(BlattwerkError):  # Another sheet's damaged record does not stop this one.
                other = read_issued(course.root, name)
            check_ids(course.roster, name, other.students if other else ())


def _hand_out(
    issued: Issued, dealer: _Dealer, drawn: dict[DrawJob, StoredVariant], wanted: dict[DrawJob, list[str]]
) -> Iterator[str]:
    """Record the draws one by one, drawing again where a classmate already has the same givens."""
    for entry, drawer in dealer.drawers.items():
        jobs = [job for job in drawn if job[0] == entry]
        records = issued.students.values() if jobs else ()
        taken = {identity(record[entry][-1].given) for record in records if entry in record}
        shared = 0
        for job in jobs:
            stored = drawn[job]
            if not drawer.is_fixed and identity(stored.given) in taken:
                # Once the variants have run out, searching again for each student would only cost time.
                stored = stored if shared else dealer(job, taken)
                shared += identity(stored.given) in taken
            taken.add(identity(stored.given))
            for id in wanted[job]:
                issued.students[id][entry] = [*issued.students[id].get(entry, ()), stored]
        if shared:
            yield f"'{entry}' has too few variants: {shared} students have the same givens as a classmate."


def _register(issued: Issued, sheet: Sheet, entry: Entry, drawer: Drawer, reissue: bool) -> None:
    numbers = [known.number for known in issued.entries.values()]
    known = issued.entries.setdefault(entry.id, IssuedEntry(max(numbers, default=0) + 1, []))
    known.subject = entry.subject
    parts = [part.name for part in drawer.exercise.parts(drawer.options)]
    variables = _with_variables({}, known.number, parts)
    options = msgspec.json.decode(msgspec.json.encode(drawer.options))
    edition = Edition(entry.use, options, store(drawer.pinned), sorted(drawer.example), variables)
    outdated = _why_outdated(sheet, known.editions[-1], edition, drawer) if known.editions else ""
    if outdated and not reissue:
        raise BlattwerkError(f"{entry_place(sheet, entry.id)}: {outdated}")
    if outdated or not known.editions:
        known.editions.append(edition)
    else:
        _update(known.editions[-1], known.number, parts, drawer)


def _why_outdated(sheet: Sheet, old: Edition, new: Edition, drawer: Drawer) -> str:
    """Say why the variants of the old edition no longer fit. Empty if they do."""
    if old.use == new.use and (rename := suspected_rename(drawer.exercise, old, sheet.name)):
        return f"{rename}. If nothing was handed out yet: --reissue"
    if change := _change(old, new, drawer):
        return (
            f"{change} changed after variants were issued. Undo that, or draw new variants of it with "
            "--reissue. Notebooks that carry the old ones can still be graded."
        )
    return ""


def _update(edition: Edition, number: int, parts: Sequence[str], drawer: Drawer) -> None:
    """Note what the exercise has lost, and give each part that it has gained a variable."""
    edition.dropped += [name for each in differences(drawer.exercise, edition) for name in each.gone]
    variables = _with_variables(edition.variables, number, parts)
    edition.added += [variable for part, variable in variables.items() if part not in edition.variables]
    edition.variables = variables


def _with_variables(variables: Mapping[str, str], number: int, parts: Sequence[str]) -> dict[str, str]:
    """Add a variable for each part that has none.

    Answers are found whatever their letter case, so the parts `r` and `R` get `q1_r` and `q1_R_new`. A part
    whose name a renamed one had before gets such a suffix too.
    """
    variables = dict(variables)
    for part in (part for part in parts if part not in variables):
        variable = variable_name(number, part)
        while variable.lower() in map(str.lower, variables.values()):
            variable += "_new"
        variables[part] = variable
    return variables


def _change(old: Edition, new: Edition, drawer: Drawer) -> str | None:
    if old.use != new.use:
        return "`use`"
    # An option that the exercise gained since then counts as having had its default.
    before = msgspec.json.decode(msgspec.json.encode(drawer.exercise.with_defaults(old.options)))
    for name, value in new.options.items():
        if before[name] != value:
            return f"the option '{name}'"
    if old.pinned != new.pinned:
        return "`given`"
    return "what the exercise draws" if set(new.givens) - {*old.givens, *drawer.exercise.optional} else None


def _given_elsewhere(course: Course, sheet: Sheet) -> dict[str, list[str]]:
    """By student, the exercises that the other sheets have given them. Only pools need to know."""
    given = defaultdict[str, list[str]](list)
    for name in set(course.sheet_names()) - {sheet.name} if sheet.pools else ():
        with suppress(BlattwerkError):  # Another sheet's damaged record does not stop this one.
            other = read_issued(course.root, name) or Issued()
            for student, record in other.students.items():
                given[student] += (other.entries[id].editions[-1].use for id in record)
    return given


def _selection(sheet: Sheet, held: set[str], repeats: Counter[str], seed: tuple[str, ...]) -> list[Entry]:
    """Choose the entries of one team's sheet.

    From a pool, the team keeps what it was issued before. Further draws go to the exercises that its members
    have had least often on other sheets.
    """
    exercises = {entry.id: entry.use for entry in sheet.entries}
    chosen = {entry.id for entry in sheet.entries if entry.pool is None}
    for pool, count in sheet.pools.items():
        members = [entry.id for entry in sheet.entries if entry.pool == pool]
        if len(kept := held.intersection(members)) > count:
            raise BlattwerkError(
                f"{paths.label(paths.sheet_file, sheet.name)}: students were already given {len(kept)} of "
                f"{', '.join(members)}. "
                f"To draw {count} afresh, give the pool's members new ids."
            )
        rest = sorted(set(members) - kept)
        drawn = Rng(*seed, *rest).shuffled(rest) if len(kept) < count else ()
        chosen |= kept | set(sorted(drawn, key=lambda id: repeats[exercises[id]])[: count - len(kept)])
    return [entry for entry in sheet.entries if entry.id in chosen]
