"""Recognise an answer that only says that there is none, in German and English.

Notebooks carry this module with the recorder, so it imports nothing of Blattwerk.
"""

import re

BRACKETS_AND_COMMAS = "()[]{},;|"
_PLACEHOLDERS = ".…?_/-–—−"
_MAX_CHARACTERS = 160
_FILLER = (
    r"leider|sorry|sry|tut mir leid|ich|i|i m|im|i ve|am|hab|habe|have|had|hatte|das|es|die|der|diese|den"
    r"|aufgabe|frage|teil|antwort|hier|noch|echt|wirklich|absolut|gar|überhaupt|auch|einfach|mehr|bin|ist"
    r"|unfortunately|really|honestly|absolutely|this|that|it|the|one|part|question|answer|yet|here|at all|got"
    r"|hm+|äh+m?|puh|so|ganz|zu|dazu|dafür|mal|wurde|to be honest|ehrlich gesagt"
)
_PHRASE = (
    r"k(?:ei)?ne? (?:blasse )?(?:ahnung|idee|zeit|lösung gefunden|angabe|antwort)|null (?:ahnung|plan)"
    r"|kein(?:en)? (?:blassen )?(?:plan|schimmer|ansatz)|weiss? (?:\w+ ){0,3}?(?:nicht|nich|net)"
    r"|nicht (?:mehr |ganz )?(?:geschafft|bearbeitet|verstanden|gelöst|gemacht|hinbekommen|kapiert|fertig)"
    r"|(?:kann|konnte|verstehe?|kapiere?|schaffe|komme?) (?:\w+ ){0,3}?nicht(?: (?:lösen|weiter|drauf))?"
    r"|ausgelassen|übersprungen|fehlt noch|kommt noch|später|gebe auf|aufgegeben|ahnungslos"
    r"|no (?:idea|clue|time|answer)|not a clue"
    r"|(?:don t|dont|do not|didn t|did not) (?:know|understand|get|finish)"
    r"|(?:can t|cant|cannot|couldn t|could not) (?:do|solve|figure (?:\w+ )?out)|(?:ran )?out of time"
    r"|idk|dunno|not (?:done|attempted|solved|finished|sure)|skip(?:ped)?|give up|gave up|later"
    r"|todo|to do|tbd|fixme|xxx+|your answer(?: here)?|(?:ihre|deine) antwort"
)
_HOW = r"(?: (?:wie|was|wo|how|what|where)(?: [^\W\d]{2,}| i)+)?"
_GIVES_UP = rf"(?:(?:{_FILLER}) )*(?:{_PHRASE})(?: (?:{_FILLER}|{_PHRASE}))*{_HOW}"


def is_blank(text: str, frame: str = "") -> bool:
    """Whether an answer holds only placeholders such as `...`, `?` or a dash, or gives up.

    `frame` are further signs that say nothing in this kind of answer, as a grid's brackets and commas.
    """
    return not "".join(text.split()).strip(_PLACEHOLDERS + frame) or gives_up(text)


def gives_up(text: str) -> bool:
    """Whether `text` is "keine Ahnung", "TODO" or the like, with no attempt at an answer beside it."""
    if len(text) > _MAX_CHARACTERS:
        return False
    words = " ".join(re.findall(r"[^\W_]+|[∞∅]", text.casefold()))
    if re.fullmatch(r"k\. ?A\.?|N/A|n\.a\.", text.strip()):
        return True
    return len(words.split()) <= 16 and bool(re.fullmatch(_GIVES_UP, words))
