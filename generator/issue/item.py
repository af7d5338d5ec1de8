"""One exercise on one student's sheet: a variant with its variable names and points."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.points import share_out
from blattwerk.generator.model.attachments import name_files
from blattwerk.generator.model.consistency import IMAGE
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import TITLE, Key, Section
from blattwerk.generator.model.variant import Variant
from blattwerk.kinds import Kind
from blattwerk.maths.values import Value
from blattwerk.variables import PREFIX, prefix, variable_name


@dataclass(frozen=True, eq=False)
class Item:
    id: str
    number: int
    variant: Variant
    variables: Mapping[str, str]  # by part
    total: float | None = None  # the sheet's points for it, where they replace the exercise's own
    bonus: bool = False
    added: Sequence[str] = ()  # the variables of parts that came after it was first issued

    @staticmethod
    def alone(variant: Variant, number: int = 1) -> "Item":
        """A variant outside any sheet, as for a preview."""
        variables = {part.name: variable_name(number, part.name) for part in variant.parts}
        return Item(variant.exercise.name, number, variant, variables)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for part in self.variant.parts if part.name in self.variables)

    @cached_property
    def points(self) -> dict[str, Fraction]:
        shares = share_out(tuple(part.worth(self.variant.options) for part in self.parts), self.total)
        return {part.name: share for part, share in zip(self.parts, shares, strict=True)}

    def kind(self, part: Part, language: str) -> Kind:
        """The part's kind, ready to read this student's answers."""
        if (key := (part.name, language)) not in self._kinds:
            self._kinds[key] = self.variant.kind(part).worded(partial(self.option, language, part), language)
        return self._kinds[key]

    @cached_property
    def _kinds(self) -> dict[tuple[str, str], Kind]:
        return {}

    def truth(self, part: Part) -> str:
        """What earns full marks when it is typed as the answer. Free text has no such thing."""
        return self._spell(part, self.variant.truth(part))

    def mistakes(self, part: Part) -> dict[str, str]:
        return {name: self._spell(part, value) for name, value in self.variant.mistakes(part).items()}

    def _spell(self, part: Part, value: Value) -> str:
        kind = self.variant.kind(part)
        return kind.cell(self.variables[part.name], value) if kind.is_function else kind.spell(value)

    def starter(self, part: Part, language: str) -> str:
        """What an answer cell holds when it is handed out."""
        return self.kind(part, language).starter(self.variables[part.name])

    def filled(self, part: Part) -> str:
        """An answer cell that earns full marks."""
        return self.variant.kind(part).cell(self.variables[part.name], self.variant.truth(part))

    def section(self, language: str, *keys: Key) -> Section | None:
        """The first of these sections that the text has."""
        exercise = self.variant.exercise
        wording = exercise.wordings[exercise.language(language)]
        return next(filter(None, map(wording.get, keys)), None)

    def text(self, language: str, *keys: Key) -> str:
        """That section as Markdown in this student's numbers. Only solutions are shown the truths."""
        if (place := (language, keys[0])) not in self._texts:
            self._texts[place] = self._render(language, keys)
        return self._texts[place]

    def _render(self, language: str, keys: Sequence[Key]) -> str:
        if (section := self.section(language, *keys)) is None:
            title = self.section(language, TITLE)
            assert title is not None
            raise title.error(f"the section '{' / '.join(keys[0])}' is missing.")
        is_solution = keys[0][1:] == ("solution",)
        variant = self.variant
        text = name_files(
            section.render(variant.values, self._truths) if is_solution else section.render(variant.visible)
        )
        if is_solution and self._is_drawing(name := keys[0][0]) and f"]({name})" not in text:
            text += f"\n\n![{name.replace('_', ' ')}]({name})"
        return IMAGE.sub(rf"\1({prefix(self.number)}-\2.svg)", text) if "![" in text else text

    @cached_property
    def _truths(self) -> list[tuple[Value, Kind]]:
        return [(self.variant.truth(part), part.kind) for part in self.parts if part.kind.has_value]

    @cached_property
    def _texts(self) -> dict[tuple[str, Key], str]:
        return {}

    def _is_drawing(self, part: str) -> bool:
        return self.variant.exercise.model.parts[part].kind.is_drawing

    def files(self, *, solved: bool = False) -> dict[str, bytes]:
        """What lies beside the sheet, by name: visible data sets, and files that the text links to."""
        variant, asked = self.variant, {(), *((part.name,) for part in self.parts)}
        files = {
            data.file: data.content for name, data in variant.datasets.items() if name in variant.visible
        }
        for key, name in variant.exercise.links:
            if key in asked or (solved and key[:1] in asked):
                files[name] = (variant.exercise.folder / name).read_bytes()
        return files

    def option(self, language: str, part: Part, key: str) -> str:
        return self.text(language, (part.name, key), ("options", key))

    def reason(self, language: str, part: Part, key: str) -> str:
        """Why an option is right or wrong, if the text says."""
        keys = ((part.name, key, "reason"), ("options", key, "reason"))
        return self.text(language, *keys) if self.section(language, *keys) else ""

    def diagnosis(self, language: str, part: Part, mistake: str) -> str:
        return self.text(language, (part.name, mistake), ("mistakes", mistake))

    def figures_in(self, text: str) -> dict[str, str]:
        """The figures that a rendered text shows: their names, by file name."""
        return {file: re.sub(rf"^{PREFIX}-|\.svg$", "", file) for _, file in IMAGE.findall(text)}


def sheet_files(items: Sequence[Item], *, solved: bool = False) -> dict[str, bytes]:
    """The files of all of a student's exercises, which share one folder."""
    files: dict[str, bytes] = {}
    for item in items:
        for name, content in item.files(solved=solved).items():
            if any(name.lower() == other.lower() and content != theirs for other, theirs in files.items()):
                raise BlattwerkError(
                    f"'{item.id}' and an earlier exercise each hand out a file {name}. Rename one of the "
                    "files, or put the exercises on different sheets."
                )
            files[name] = content
    return files


def total_points(items: Sequence[Item]) -> Fraction:
    return sum((points for item in items for points in item.points.values()), Fraction(0))


def regular_points(items: Sequence[Item]) -> Fraction:
    """The points that make 100 % of a sheet. Those of bonus exercises come on top."""
    return total_points([item for item in items if not item.bonus])
