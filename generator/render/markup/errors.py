"""The errors for text that a format could not show rightly."""

from blattwerk.errors import BlattwerkError


class MarkupError(BlattwerkError):
    """The message quotes the formula or text. The caller knows the file and adds it."""


class MissingCharacter(MarkupError):
    """One format lacks a character that the others can show."""

    def __init__(self, message: str, character: str = "") -> None:
        super().__init__(message)
        self.character = character

    def check(self, text: str) -> None:
        """Raise this error again if the text holds the character. That finds the section it came from."""
        if self.character in text:
            raise self
