"""A scanned paper as a source of answers for the marker: what people have read in its boxes."""

from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import dataclass, replace

from blattwerk.generator.issue.item import Item
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.kinds import Answer, Note
from blattwerk.variables import prefix


@dataclass(frozen=True)
class PaperSource:
    paper: ScannedPaper
    decided: Container[str] = ()  # the variables for which a person has given points

    @property
    def stamps(self) -> Collection[str]:
        return self.paper.printed.stamps

    def mentions(self, number: int) -> bool:
        return any(box.variable.startswith(f"{prefix(number)}_") for box in self.paper.printed.boxes)

    def names(self, variable: str) -> bool:
        return variable in self.paper.printed.variables

    def answers(self, items: Sequence[Item]) -> Mapping[str, Sequence[Answer]]:
        return {variable: [answer] for item in items for variable, answer in self._answers(item).items()}

    def _answers(self, item: Item) -> dict[str, Answer]:
        answers: dict[str, Answer] = {}
        unread, is_abridged = set[str](), False
        for part in item.parts:
            variable = item.variables[part.name]
            answer, read = self.answer(variable), self.paper.reading(variable)
            # Points for an answer that nobody typed must not cost a later part its follow-through.
            excuse = (
                Note("paper", "builds_on_unread")
                if unread & {*item.variant.needs(part, part.definition)}
                else None
            )
            answers[variable] = replace(answer, excuse=excuse, hides_roundings=is_abridged)
            is_abridged |= bool(read and read.is_picked)
            if answer.verdict and part.kind.has_value and variable in self.decided:
                unread.add(part.name)
        return answers

    def answer(self, variable: str) -> Answer:
        if read := self.paper.reading(variable):
            return Answer(read.text or "")
        pictures = self.paper.pictures_of(variable)
        if self.paper.is_left_out(variable) and not pictures:
            return Answer()
        # Points that a person gives are tied to this text, and so to these very pictures.
        note = Note("paper", "unread" if pictures else "no_page" if self.names(variable) else "no_box")
        return Answer(f"[scan {pictures or 'missing'}]", verdict="review", note=note)
