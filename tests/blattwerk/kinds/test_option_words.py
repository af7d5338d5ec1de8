"""Choices named in a sentence. The answers are invented and model-labelled."""

import pytest

from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer, Unreadable
from blattwerk.kinds.choice import ChoiceKind

REGIMES = {
    "under": "Underfitting: Das Modell ist zu starr.",
    "over": "Overfitting: Das Modell ist zu flexibel.",
    "fine": "Kein Handlungsbedarf",
    "line": "die Gerade $\\hat f_1$",
    "bias": "niedriger Bias",
}
TRENDS = {"up": "steigt", "down": "sinkt", "same": "steigt nicht"}
ENGLISH = {"k": "a larger $k$", "data": "more training data", "degree": "a higher degree"}
STATEMENTS = {letter.lower() * 2: f"Satz über {word}" for letter, word in zip("ABCDEFGHI", "qrstuvwxy")}  # noqa: B905
NUMBERED = {"3": "Kurve 3", "1": "Kurve 1", "2": "Kurve 2"}
LETTERED = {"1": "Scheibe A", "2": "Scheibe B", "3": "Scheibe C"}
SHUFFLED = {"b": "Modell B", "a": "Modell A"}
VALUES = {"small": "$k = 1$", "middle": "$k = 3$", "large": "$k = 10$"}

CASES = [
    (REGIMES, "B", "Overfitting ¦ overfitting. ¦ Es liegt Overfitting vor ¦ eher Overfitting"),
    (REGIMES, "B", "zu flexibel"),
    (REGIMES, "B", "B (Overfitting) ¦ B: Overfitting ¦ Overfitting, weil die Varianz groß ist"),
    (REGIMES, "B", "b) Overfitting"),
    (REGIMES, "D", "D, weil sie einfacher ist ¦ Die Gerade ¦ Die Gerade ist besser"),
    (REGIMES, "D", "D weil A zu starr ist"),
    (REGIMES, "D", "Die richtige Antwort ist D ¦ Ich denke, es ist D. ¦ D, nicht A"),
    (REGIMES, "D", "D passt am besten ¦ nur d"),
    (REGIMES, "D", "Da der Bias klein ist, gilt D ¦ I think D"),
    (REGIMES, "D", "The answer is D, because A is rigid ¦ **D**"),
    (REGIMES, "E", "nur E ¦ only E ¦ E ist richtig ¦ Antwort: E! ¦ E, da E[f] = f"),
    (REGIMES, "A", "A stimmt ¦ A is correct ¦ A, because it is too rigid"),
    (REGIMES, None, "kein Overfitting ¦ nicht B ¦ Handlungsbedarf ¦ hoher Bias ¦ Modell"),
    (REGIMES, None, "A (Overfitting) ¦ B oder D"),
    (REGIMES, None, "alle außer A ¦ A ist besser als B ¦ B ist falsch ¦ A bis C ¦ A-C ¦ B?"),
    (REGIMES, None, "vielleicht B ¦ A/B"),
    (REGIMES, None, "Overfitting oder Underfitting ¦ B, weil es passt, oder doch D ¦ F ist richtig"),
    (REGIMES, None, "B und Z ¦ 2"),
    (TRENDS, "A", "Die Varianz steigt ¦ sie steigt, weil k sinkt"),
    (TRENDS, "C", "Die Varianz steigt nicht ¦ C: steigt nicht"),
    (TRENDS, None, "sinkt nicht ¦ steigt kaum ¦ steigt oder sinkt"),
    (ENGLISH, "A", "A larger k ¦ I would choose a larger k"),
    (ENGLISH, "C", "A higher degree helps ¦ higher degree ¦ it is c"),
    (ENGLISH, None, "A smaller k ¦ less training data"),
    (STATEMENTS, "B, C, H", "B, C und H sind richtig ¦ B, C and H are true ¦ richtig sind B, C, H"),
    (STATEMENTS, "B, C, H", "nur B, C & H"),
    (STATEMENTS, "B, C, H", "B, C und H sind richtig, A ist falsch ¦ B, C, H (nicht A) ¦ I think B, C and H"),
    (STATEMENTS, "B, C, H", "Die Aussagen b, c und h stimmen ¦ B stimmt, C auch, und H"),
    (STATEMENTS, "B, C, H", "b), c), h) treffen zu"),
    (STATEMENTS, "A, I", "A und I sind richtig ¦ I and A are true"),
    (STATEMENTS, "B, C", "B, weil der Bias sinkt, und C, weil die Varianz steigt"),
    (STATEMENTS, "B, C", "B (da wahr), C (da klar)"),
    (STATEMENTS, None, "B, C sind falsch ¦ B und vielleicht C ¦ alle"),
    (
        STATEMENTS,
        "A, C",
        "A richtig, B falsch, C richtig ¦ A true, B false, C true, D false ¦ A: w, B: f, C: w",
    ),
    (
        STATEMENTS,
        "A, C",
        "A ✓ B ✗ C ✓ ¦ A ✓ B x C ✓ ¦ A x, B -, C x ¦ [x] A [ ] B [x] C ¦ A (+), B (-), C (+)",
    ),
    (
        STATEMENTS,
        "A, C",
        "A: wahr, weil es sinkt. B: falsch, weil es steigt. C: wahr ¦ A: w (klar), B: f, C: w",
    ),
    (STATEMENTS, "A, C", "A ist richtig, C ist richtig, B ist falsch ¦ A, weil es sinkt. C ist richtig"),
    (STATEMENTS, "A, C", "A, C ¦ A and also C ¦ Also A und C ¦ nicht B, sondern A und C ¦ A, ~~B~~, C"),
    (STATEMENTS, None, "A stimmt. B ist Quatsch. ¦ B is false ¦ A: f, B: f ¦ A ✗ ¦ A: w, B: f, C: na ja"),
    (STATEMENTS, None, "A ist richtig, C auch, B nicht"),
    (STATEMENTS, "A, C", "A: wahr, weil B gilt. B: falsch. C: wahr"),
    (REGIMES, "B", "B statt A ¦ nicht A, sondern B ¦ B -> starke Schwankung"),
    (REGIMES, None, "A wäre zu einfach. Daher B"),
    (STATEMENTS, None, "B, nicht A, C"),
    (NUMBERED, "C", "Kurve 2 ¦ 2 ¦ C (Kurve 2) ¦ Kurve Nr. 2 ¦ Es ist Kurve 2, weil sie fällt"),
    (NUMBERED, "C", "die 2"),
    (NUMBERED, "A, C", "Kurve 2 und 3 ¦ Kurven 2 und 3 ¦ Kurve 2 und Kurve 3 ¦ [2, 3] ¦ 2, 3"),
    (NUMBERED, None, "A (Kurve 2) ¦ Kurve 4 ¦ Kurve 2 oder 3 ¦ 2 und 4"),
    (LETTERED, "A, C", "Scheibe A und Scheibe C ¦ Scheibe A und C ¦ Scheiben A, C"),
    (SHUFFLED, "B", "Modell A ¦ Das Modell A ist besser"),
    (VALUES, "B", "3 ¦ k = 3 ¦ k=3, weil der Fehler 1 ist"),
    (VALUES, None, "k > 3 ¦ 5"),
]


def choice(wordings, several=True):
    return ChoiceKind(keys=tuple(wordings), wording=wordings.get, several=several)


def letters(wordings, text):
    try:
        return choice(wordings).read(Answer(text)).letters
    except Unreadable:
        return None


@pytest.mark.parametrize(("wordings", "expected", "texts"), CASES, ids=[case[2][:20] for case in CASES])
def test_a_sentence_is_read_as_the_options_that_it_commits_to(wordings, expected, texts):
    found = {text: letters(wordings, text) for text in texts.split(" ¦ ")}
    assert {text: got for text, got in found.items() if got != expected} == {}


@pytest.mark.parametrize("text", ["keine Ahnung", "weiß nicht", "no idea", "TODO", "???", "-"])
def test_giving_up_is_blank(text):
    assert choice(REGIMES).read(Answer(text)) is None


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("A oder C", "wrong"), ("A oder B", "unreadable"), ("vielleicht A", "wrong"), ("nicht A", "unreadable")],
)
def test_a_hedge_goes_to_a_person_only_if_it_could_earn_points(text, verdict):
    kind = choice(REGIMES, several=False)
    assert judge_by_truth(kind, Answer(text), "over").verdict == verdict
