"""The hints and checks of one part of a student's sheet. This runs in a worker process."""

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.languages import LANGUAGES
from blattwerk.portal.sheets import Copy, issued_items


def hint(copy: Copy, variable: str, number: int) -> dict[str, str]:
    """One hint as Markdown, by language, since the members of a team may differ in theirs."""
    item, part = _find(issued_items(copy)[1], variable)
    hints = {language: item.hints(language, part) for language in LANGUAGES}
    return {language: own[number - 1] for language, own in hints.items() if number <= len(own)}


def _find(items: list[Item], variable: str) -> tuple[Item, Part]:
    return next(
        (item, part) for item in items for part in item.parts if item.variables[part.name] == variable
    )
