"""The German and English words that matter around an answer. Any other word is passed over."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{words})(?![\w-])", re.IGNORECASE)


REASON = _any(r"weil|da|denn|wegen|aufgrund|obwohl|begründung|because|since|due to|although|(?<=, )as|reason")
CONCLUSION = _any(
    "also|daher|somit|deshalb|deswegen|folglich|demnach|insgesamt|d\\.h\\.|thus|therefore|hence|(?<=, )so|→"
)
NEGATION = _any(
    r"nicht|kein\w*|nie|niemals|ungleich|falsch\w*|inkorrekt|unmöglich|weder|not|no|never|wrong|incorrect"
    r"|impossible|neither|\w+n't|cannot"
)
ALTERNATIVE = _any(
    r"oder|bzw|beziehungsweise|entweder|zwischen|sonst|alternativ\w*|könnte|nein|(?<=aber )eher|lieber|or"
    r"|either|between|else|otherwise|could|might|actually"
)
OFFERS_ANOTHER = _any(r"(?:oder|or)(?! so\b)")
DOUBT = _any(r"vielleicht|vllt|vlt|evtl|eventuell|möglicherweise|maybe|perhaps|possibly")
CONDITION = _any(
    r"für|bei|beim|mit|wenn|falls|wobei|dort|nach|um|damit|for|at|with|within|if|when|where|there|after|using"
)
# Remarks that say nothing about the value.
SMALL_TALK = re.compile(
    r"(?i),? (?:wenn ich mich nicht|if I(?: am|'m| did| have) not) [^0-9]*$|\s[:;]-?[()DP]$|,?\s*≈$|\*$|^\*"
    r"|\[[^\W\d]{3,}\]|\s*[✓✔]$"
)
# Technical terms whose words would otherwise deny a value or turn its sign.
_TERMS = re.compile(
    r"(?i)\b(?:false|true|falsch|richtig)[ -](?:posi|nega)tiv\w*"
    r"|\bnegativ\w*(?=[ -](?:log|pr[eä]di|class|klasse|example|beispiel|sample|gradient))"
)

# These are matched against the words just before a value, or just after it.
STATES = re.compile(r"(?i)(?:\b(?:ist|sind|beträgt|lautet|ergibt|ergibt sich|is|are|equals|gives|be)|[:=≈])$")
CONTINUES = re.compile(r"(?i)\b(?:und|and|bis|to|sowie|auch)$")
AT_LEAST = re.compile(r"(?i)\b(?:mindestens|mind|wenigstens|ab|at least|größer(?: oder |-| )?gleich)\.?$")
OR_MORE = re.compile(r"(?i)(?:oder|or|und|and) (?:mehr|größer|more|greater|larger|above)\b")
COMPARES = re.compile(
    r"(?i)\b(?:(?:\w+er|mehr|anders) als|than|über|unter|(?:ober|unter)halb(?: von)?|höchstens|maximal"
    r"|bis(?: zu)?|größer|kleiner|(?:kleiner|or)(?: oder |-| )?(?:gleich|equal to)|over|under|above|below"
    r"|at most|up to|außer|except|(?:different|verschieden) (?:from|von))$"
)
OR_LESS = re.compile(r"(?i)(?:oder|or|und|and) (?:weniger|kleiner|less|fewer|smaller|below)\b")
_PART = r"\w*(?:drit|vier|fünf|s|sieb|ach|neun|zehn)tel|(?:eleven|twelf|\w+teen|hundred|thousand)ths?"
CHANGES_NEXT = re.compile(
    rf"(?i)\b(?:{_PART}|hälfte|half|doppelte?|twice|double|kehrwert|reciprocal|\w+fache|(?:zwei|drei|vier)mal"
    r"|(?:quadrat|square) (?:von|of)|\w*logarithm\w*|\w*wurzel|root|betrag|fakultät|minus|plus|mal|times"
    r"|durch|[ck]osinus|sinus|tangens)(?: (?:von|aus|of))?$"
)
CHANGES_LAST = re.compile(
    rf"(?i)(?:(?:zum|im) )?(?:{_PART}|quadrat|quadriert|squared|cubed|hoch|fakultät|factorial|promille"
    r"|tsd|mio|mrd|dutzend|dozen"
    r"|\w*illi(?:on|ard)\w*|tausend|thousand|hundert|hundred|komma|point|periode?|in ?%|mod|modulo"
    r"|(?:plus|minus|mal|times|geteilt|durch|divided) \S+|größer|kleiner|mehr als|weniger|(?:more|less) than)"
    r"(?!\w)"
)
TURNS_SIGN = _any(
    r"neg|negativ\w*|unterschätz\w*|zu (?:niedrig|klein|wenig|tief)|nach unten"
    r"|underestimat\w*|too (?:low|small)"
)

# In an answer without a value, these may still stand for one.
REFERS = re.compile(
    r"(?i)\b(?:siehe|s\.|vgl|oben|unten|anhang|foto|bild|zelle|blatt|wie|gleich\w*|\w*selben?"
    r"|unverändert|bleibt"
    r"|see|above|below|attach\w+|photo|cell|same|unchanged|equal\w*|stays|as|halb\w*|hälfte|half|alle|all"
    r"|beide|both|ein(?:e[rms]?)?$|diverg\w+|unbe(?:schränkt|grenzt)|unbounded|exist\w+)\b"
    r"|(?:zig|ßig|zehn|hundert|tausend|tel|halb|teen|ty-\w+|hundred|thousand)\b"
)
MEANS_ZERO = _any(
    r"kein\w*|nichts|verschwindet|fällt weg|entfällt|erwartungstreu|unverzerrt|no|none|nothing"
    r"|vanishes|unbiased"
)

LIMIT = re.compile(
    r"(?i)(?:\b(?:für|bei|wenn|mit|for|as|when)|[,(])\s*\w\s*(?:→|gegen|to)\s*(?:∞|oo|unendlich|inf\w*)\s*\)?"
)
SHORT_WORDS = word_set(
    "als am an as at auf aus be bei bis by da das dem den der die due ein er es for für get has hat ich "
    "if im in is ist it its man mit my no not nur of on or so the to um und and von was we wie wir zu zum "
    "zur are but oder bzw"
)

_GERMAN = "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf"
_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(n) for words in (_GERMAN, _ENGLISH) for n, word in enumerate(words.split())}
_DENOMINATORS = {
    word: n
    for words in (
        "halb drittel viertel fünftel sechstel siebtel achtel neuntel zehntel",
        "half third quarter fifth sixth seventh eighth ninth tenth",
    )
    for n, word in enumerate(words.split(), start=2)
}
_NUMBER_WORD = _any("|".join(_NUMBERS))
_FRACTION = _any(rf"(?<![.,/])([0-9]+|ein|a) ?({'|'.join(_DENOMINATORS)})[se]?")
_OPERAND = r"(?=\s+(?:[-(0-9√∞]|unendlich|inf|[^\W\d](?![^\W\d])|(?:sigma|pi|sqrt)))"
_OPERATORS = [
    (re.compile(rf"(?i)\b(?:{words}){_OPERAND}\s+"), sign)
    for words, sign in (
        ("minus|negative", "-"),
        ("plus", "+"),
        ("(?:quadrat)?wurzel (?:aus|von)|square root of", "√"),
        (r"(?<=[0-9)] )(?:mal|times)", "* "),
        (r"(?<=[0-9)] )(?:geteilt durch|durch|divided by)", "/ "),
        (r"(?<=[0-9)] )hoch", "^"),
    )
]


def in_symbols(text: str) -> str:
    """Turn "minus zwei Drittel" into -2/3. Beside a numeral, a number word only counts something."""
    text = _TERMS.sub("Wert", text)
    if not re.search("[0-9]", REASON.split(text)[0]):
        text = _NUMBER_WORD.sub(lambda match: _NUMBERS.get(match[0].lower(), match[0]), text)
    text = _FRACTION.sub(_fraction, text)
    for pattern, sign in _OPERATORS:
        text = pattern.sub(sign, text)
    return text


def _fraction(match: re.Match[str]) -> str:
    below = _DENOMINATORS.get(match[2].lower())
    return f"{match[1] if match[1].isdigit() else 1}/{below}" if below else match[0]
