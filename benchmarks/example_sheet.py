"""A sheet of three exercises and 14 questions for an invented student, with numbers that differ by seed."""

from random import Random

from generator.document import Document, Question, Task


def example_sheet(seed: int, solved: bool = False) -> Document:
    rng = Random(seed)

    def question(label: str, text: str) -> Question:
        a, b = rng.sample(range(2, 99), 2)
        solution = (
            rf"Einsetzen ergibt $$\frac{{({a} - {b})^2}}{{3}} = \frac{{{(a - b) ** 2}}}{{3}},$$"
            r" denn jede Vorhersage hat die Wahrscheinlichkeit $\tfrac13$."
        )
        worked = {"answer": rf"$\frac{{{(a - b) ** 2}}}{{3}}$", "solution": solution} if solved else {}
        return Question(label, f"q_{label}", "number", "2", text.replace("@", str(a)), (), **worked)

    def task(number: int, count: int) -> Task:
        f0, *predictions = rng.sample(range(1, 40), 5)
        text = rf"""
Für eine Messreihe gelte $Y = f(x) + \varepsilon$ mit $\mathbb E[\varepsilon] = 0$ und
$\sigma^2 = {rng.randint(1, 9)}{{,}}5$. Der wahre Wert ist $f(x_0) = {f0}$. Vier *gleich wahrscheinliche*
Trainingsdatensätze führen zu diesen Vorhersagen:

| Datensatz | $D_1$ | $D_2$ | $D_3$ | $D_4$ |
|---|--:|--:|--:|--:|
| $\hat f_D(x_0)$ | {" | ".join(f"${p}$" for p in predictions)} |

Verwenden Sie die Zerlegung
$$\mathbb E\bigl[(Y - \hat f)^2\bigr] = (\bar f - f(x_0))^2 + \operatorname{{Var}}(\hat f) + \sigma^2.$$
"""
        texts = [
            r"Berechnen Sie die mittlere Vorhersage $\bar f = \frac14\sum_{i=1}^4 \hat f_{D_i}(x_0)$.",
            "Wie groß ist der quadrierte Bias?",
            r"Berechnen Sie $\operatorname{Var}(\hat f)$ über alle vier Datensätze.",
            "Welchen Testfehler erwarten Sie an der Stelle $x_0$?",
            r"Wie ändert er sich, wenn das Rauschen auf $\sigma^2 = @$ steigt?",
        ]
        questions = tuple(map(question, "abcde"[:count], texts))
        return Task(number, "Bias und Varianz an einer Stelle", str(2 * count), text, questions)

    return Document(
        language="de",
        course="Maschinelles Lernen",
        title="Übungsblatt 5",
        sheet="blatt05",
        student=f"s{seed:04}",
        name=f"Erika Beispiel {seed}",
        points="28",
        tasks=(task(1, 5), task(2, 5), task(3, 4)),
        due="15. Januar 2027",
        solved=solved,
    )
