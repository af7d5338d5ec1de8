"""The term's table as rows and in words."""

from collections.abc import Iterator
from fractions import Fraction

from blattwerk.files.tables import CellValue
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_column, members_of
from blattwerk.grader.reports.admission import Shortfall, Standing, TermRules
from blattwerk.grader.reports.term import TermTable
from blattwerk.languages import Language
from blattwerk.verdicts import points_text


def term_rows(course: Course, table: TermTable) -> Iterator[list[CellValue]]:
    """The rows of results/grades.csv. A column for a rule that the course does not use is left out."""
    rows = {id: _cells(course, table, each) for id, each in table.standings.items()}
    sheets, groups = table.graded, group_column(course.roster)
    has_excused = any(row["excused"] for row in rows.values())
    columns = [name for name in next(iter(rows.values()), {}) if name != "excused" or has_excused]
    yield ["id", "name", "email", *sheets, *columns, *groups[""]]
    for student in (student for student in course.roster if student.id in rows):
        scores = (table.standings[student.id].scores[name] for name in sheets)
        yield [
            *(student.id, student.name, student.email),
            *(each.least if each.state == "graded" else None for each in scores),
            *(rows[student.id][name] for name in columns),
            *groups[student.id],
        ]


def _cells(course: Course, table: TermTable, own: Standing) -> dict[str, CellValue]:
    """A student's cells, by column. Points that are not settled stay empty, so none looks like a zero."""
    total, counted = own.so_far, table.rules.requirements[0].sheets
    is_unsettled = any(name in counted for name in own.sheets_with("review", "marking"))
    cells: dict[str, CellValue] = {
        "points": None if is_unsettled else total.points,
        "max_points": total.out_of,
        # Rounded down, so that nobody who failed seems to have reached the threshold.
        "percent": Fraction(total.share * 1000 // 1, 10) if total.out_of and not is_unsettled else None,
        "result": own.outcome,
        "at_least": total.points if is_unsettled else None,
        "at_most": own.so_far_at_most.points if is_unsettled else None,
        "review": " ".join(own.sheets_with("review", "marking")) or None,
        "missing": " ".join(own.sheets_with("missing")) or None,
        "reason": "; ".join(reasons(course, table.rules, own, "en")) or None,
        "excused": " ".join(own.sheets_with("excused")) or None,
    }
    if any(count for _, _, count in table.rules.drops):
        cells["dropped"] = " ".join(total.dropped) or None
    if course.settings.late_days:
        cells["late_days"] = own.late_days
    for name, (points, out_of) in total.categories.items():
        cells |= {f"{name}_points": None if is_unsettled else points, f"{name}_max_points": out_of}
    return cells


def reasons(course: Course, rules: TermRules, own: Standing, language: Language) -> list[str]:
    """For staff: why a student is not admitted, or what their result waits for. Empty if they have passed."""
    texts = course.templates.texts("term", language)
    if own.outcome == "failed":
        is_final = own.best == own.worst
        return [_shortfall(course, each, is_final, language) for each in own.best.shortfalls]
    scores = {name: own.scores[name] for name in rules.requirements[0].sheets}
    waiting = {
        "open": [name for name, each in scores.items() if each.is_open],
        "coming": [name for name, each in scores.items() if each.state == "coming" and not each.is_open],
        "review": [name for name, each in scores.items() if each.state in ("review", "marking")],
        "objection": [name for name, each in scores.items() if each.has_objection],
        "planned": [str(rules.lacking_sheets)] if rules.lacking_sheets else [],
    }
    found = [texts[f"waits_{key}"].format(sheets=" ".join(names)) for key, names in waiting.items() if names]
    return found if own.outcome == "open" else []


def _shortfall(course: Course, shortfall: Shortfall, is_final: bool, language: Language) -> str:
    texts, rule = course.templates.texts("term", language), shortfall.requirement
    has, needs, percent = (
        points_text(each, language)
        for each in (shortfall.has, shortfall.has + shortfall.lacking, rule.min_sheet_share * 100)
    )
    has = has if is_final else texts["at_most"].format(number=has)
    sentence = str(texts[f"too_few_{shortfall.unit}"].format(has=has, needs=needs, percent=percent))
    return f"{category_title(course, rule.category, language)}: {sentence}" if rule.category else sentence


def category_title(course: Course, name: str, language: Language) -> str:
    title = course.settings.categories[name].title or name
    return title if isinstance(title, str) else title.get(language, next(iter(title.values())))


def idle_rules(course: Course, table: TermTable) -> Iterator[str]:
    """A notice for each rule of course.toml that does not do what its author will expect."""
    settings, sheets = course.settings, [sheet for sheet in table.sheets if not sheet.exam]
    if settings.drop_lowest and all(sheet.category for sheet in sheets):
        yield "`drop_lowest` drops nothing, since every sheet has a category. Set it for each category."
    if settings.late_days and (free := [sheet.name for sheet in sheets if sheet.due and not sheet.late]):
        yield f"Without a [late] table, so no late days are spent on them: {', '.join(free)}."
    if unused := [name for name in settings.categories if all(s.category != name for s in sheets)]:
        yield f'No sheet of the term has category = "{unused[0]}" yet.'
    if unknown := [group for group in settings.groups if not members_of(course.roster, group)]:
        yield f"course.toml names TAs for groups that nobody in the roster is in: {', '.join(unknown)}."
