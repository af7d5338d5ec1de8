"""One exercise on one student's sheet: a variant with its variable names and points."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import takewhile

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.points import share_out
from blattwerk.generator.model.attachments import name_files
from blattwerk.generator.model.computed_options import value_of
from blattwerk.generator.model.definition import Definition, blame, unkeyed
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import OPTION, TITLE, Key, Section, hint_keys
from blattwerk.generator.model.load_checks import check_picture
from blattwerk.generator.model.pictures import PICTURE, Picture, Size, without_pictures
from blattwerk.generator.model.polynomials import by_powers
from blattwerk.generator.model.source_notebook import SourceNotebook
from blattwerk.generator.model.text_filters import Truth
from blattwerk.generator.model.variant import Variant
from blattwerk.kinds import Kind, Numeric, answer_cell
from blattwerk.maths import printing
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value
from blattwerk.variables import prefix, variable_name


@dataclass(frozen=True, eq=False)
class Item:
    id: str
    number: int
    variant: Variant
    variables: Mapping[str, str]  # by part
    total: float | None = None  # the sheet's points for it, where they replace the exercise's own
    bonus: bool = False
    added: Sequence[str] = ()  # the variables of parts that came after it was first issued
    void: Collection[str] = ()  # the parts that turned out faulty. Their points count on top, like a bonus.

    @staticmethod
    def alone(variant: Variant, number: int = 1) -> "Item":
        """A variant outside any sheet, as for a preview."""
        variables = {part.name: variable_name(number, part.name) for part in variant.parts}
        return Item(variant.exercise.name, number, variant, variables)

    @property
    def notebook(self) -> SourceNotebook | None:
        """The nbgrader source notebook that this exercise is, if it is one."""
        return self.variant.exercise.notebook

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
            self._kinds[key] = self.variant.worded_kind(part, partial(self.option, language, part), language)
        return self._kinds[key]

    @cached_property
    def _kinds(self) -> dict[tuple[str, str], Kind]:
        return {}

    def truth(self, part: Part) -> str:
        """The truth as a student would type it. Empty for free text."""
        return self._spell(part, self.variant.truth(part))

    def mistakes(self, part: Part) -> dict[str, str]:
        return {name: self._spell(part, value) for name, value in self.variant.mistakes(part).items()}

    def _spell(self, part: Part, value: Value) -> str:
        kind = self.variant.kind(part)
        return (
            answer_cell(kind, self.variables[part.name], value) if kind.is_function else kind.to_text(value)
        )

    def starter(self, part: Part, language: str) -> str:
        """What an answer cell holds when it is handed out."""
        return answer_cell(self.kind(part, language), self.variables[part.name])

    def filled(self, part: Part) -> str:
        """An answer cell that earns full marks."""
        return answer_cell(self.variant.kind(part), self.variables[part.name], self.variant.truth(part))

    def section(self, language: str, *keys: Key) -> Section | None:
        """The first of these sections that the text has."""
        exercise = self.variant.exercise
        wording = exercise.wordings[exercise.language(language)]
        return next(filter(None, map(wording.get, keys)), None)

    def sections(self, language: str) -> Iterator[tuple[Key, Section]]:
        """List the text's sections, except `### option` and those of parts that this item lacks."""
        exercise = self.variant.exercise
        unused = exercise.model.parts.keys() - {part.name for part in self.parts}
        wording = exercise.wordings[exercise.language(language)]
        for key, section in wording.items():
            is_template = key[1:] == (OPTION,) and OPTION in section.names()
            if not is_template and not unused.intersection(key[:1]):
                yield key, section

    def text(self, language: str, *keys: Key) -> str:
        """The first of these sections, as Markdown with this student's values."""
        if (place := (language, keys[0])) not in self._texts:
            section = self._required(language, keys)
            self._texts[place] = self._linked(section.render(*self._values(keys[0])), keys[0], section)
        return self._texts[place]

    def marked_text(self, language: str, key: Key) -> str:
        """A section with a mark around each printed value, for `verify`."""
        return self._required(language, [key]).marked(*self._values(key))

    def _required(self, language: str, keys: Sequence[Key]) -> Section:
        section = self.section(language, *keys)
        if section is None:
            title = self.section(language, TITLE)
            assert title is not None
            raise title.error(f"the section '{' / '.join(keys[0])}' is missing.")
        return section

    def _values(self, key: Key) -> tuple[Mapping[str, Value], Sequence[Truth] | None]:
        """What a section may print. Only solutions get the truths."""
        if key[1:] == ("solution",):
            truths = {name: truth.value for name, truth in self._truths.items()}
            return {**self.variant.values, **truths}, list(self._truths.values())
        return self.variant.for_questions, None

    def solution(self, language: str, part: Part) -> str:
        """The worked solution, if the text has one. That of a plot ends with the reference figure."""
        key = (part.name, "solution")
        text = self.text(language, key) if self.section(language, key) else ""
        if part.kind.is_drawing and all(each.name != part.name for each in self.pictures_in(text).values()):
            text += f"\n\n![{part.name.replace('_', ' ')}]({self._picture_file(Picture(part.name))})"
        return text.strip()

    def hint_keys(self, language: str, part: Part) -> list[Key]:
        """The sections of a part's hints, in order. A mistake or an option may be called `hint` too."""
        written = takewhile(partial(self.section, language), hint_keys(part.name))
        return [key for key in written if key[1] not in (*part.known_mistakes, *self.variant.kind(part).keys)]

    def hints(self, language: str, part: Part) -> list[str]:
        return [self.text(language, key) for key in self.hint_keys(language, part)]

    def answer(self, language: str, part: Part) -> str:
        """The truth as one line of Markdown."""
        if part.around is None:
            return self.kind(part, language).to_markdown(self.variant.truth(part), language)
        with blame(part.definition.file, part.definition.line):
            return f"${self._truths[part.name].latex(language)}$"

    @cached_property
    def _truths(self) -> dict[str, Truth]:
        return {p.name: self._truth(p, self.variant.truth(p)) for p in self.parts if p.kind.has_value}

    def _truth(self, part: Part, value: Value) -> Truth:
        value, around = unkeyed(value), part.around
        if part.computed:
            places = part.computed.places
            rounding = DEFAULT if places is None else Precision(places=places)
            return Truth(value, rounding, partial(part.computed.latex, value))
        if around is None:
            kind = part.kind
            latex = partial(kind.in_text, value) if isinstance(kind, Numeric) else lambda language: None
            return Truth(value, kind.rounding, latex)
        around = around.apply(self.variant.values) if isinstance(around, Definition) else around
        rising = partial(by_powers, value, part.kind.symbols[0], around, rising=True)
        return Truth(value, part.kind.rounding, lambda language: rising(language=language))

    def _linked(self, text: str, key: Key, section: Section) -> str:
        """Point each link and picture to the file that students get."""

        def picture(match: re.Match[str]) -> str:
            alt, name, size = match.groups()
            is_fixed = f"]({name})" in section.source
            if not is_fixed:
                check_picture(self.variant.exercise.model, key, section, name)
            try:
                shown = Picture(name, Size.parse(size) if size else None)
            except ValueError as error:
                raise section.error(str(error), near=f"{{{size}}}") from None
            return f"{alt}({self._picture_file(shown, conceal='.' in name or not is_fixed)})"

        return PICTURE.sub(picture, name_files(text))

    def _picture_file(self, picture: Picture, *, conceal: bool = False) -> str:
        """Name a picture's file. `conceal` is for a name like germany.png, which may be the answer."""
        name = picture.name
        if conceal:
            digest = hashlib.sha256(f"{self.variant.exercise.fingerprint} {name}".encode()).hexdigest()
            name = f"picture-{digest[:8]}"
        file = f"{prefix(self.number)}-{name}{picture.size.suffix if picture.size else ''}.svg"
        self._pictures[file] = picture
        return file

    def pictures_in(self, text: str) -> dict[str, Picture]:
        """The pictures that one of this item's texts shows, by file name."""
        return {file: self._pictures[file] for _, file, _ in PICTURE.findall(text) if file in self._pictures}

    @cached_property
    def _pictures(self) -> dict[str, Picture]:
        return {}

    @cached_property
    def _texts(self) -> dict[tuple[str, Key], str]:
        return {}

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
        """An option's wording: its own section, the part's `### option`, or else its value as it is."""
        if self.section(language, (part.name, key), ("options", key)):
            return self.text(language, (part.name, key), ("options", key))
        shown = self._truth(part, value_of(key))
        if section := self.section(language, (part.name, OPTION)):
            text = section.render({**self.variant.for_questions, OPTION: shown.value}, [shown])
            return self._linked(text, (part.name, OPTION), section)
        if not isinstance(shown.value, str):
            return _as_option(shown, self.variant.exercise.language(language))
        keys = self.variant.kind(part).keys
        if any(self.section(language, (part.name, each), ("options", each)) for each in keys):
            return self.text(language, (part.name, key))  # This reports the missing section.
        return key

    def reason(self, language: str, part: Part, key: str) -> str:
        """Why an option is right or wrong, if the text says."""
        keys = ((part.name, key, "reason"), ("options", key, "reason"))
        return without_pictures(self.text(language, *keys)) if self.section(language, *keys) else ""

    def diagnosis(self, language: str, part: Part, mistake: str) -> str:
        return without_pictures(self.text(language, (part.name, mistake), ("mistakes", mistake)))


def _as_option(shown: Truth, language: str) -> str:
    latex = shown.latex(language) or printing.latex(shown.value, language)
    return rf"$\left({latex}\right)$" if isinstance(shown.value, tuple) else f"${latex}$"


def find_part(items: Sequence[Item], variable: str) -> tuple[Item, Part]:
    """The exercise and the part that a variable such as `q1_variance` answers."""
    for item in items:
        for part in item.parts:
            if item.variables[part.name] == variable:
                return item, part
    raise BlattwerkError(f"{variable} is no longer on the sheet.")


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
    """The points that make 100 % of a sheet. Those of bonus exercises and void parts come on top."""
    regular = (item for item in items if not item.bonus)
    counted = (points for item in regular for part, points in item.points.items() if part not in item.void)
    return sum(counted, Fraction(0))
