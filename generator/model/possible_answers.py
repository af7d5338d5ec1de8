"""How many answers a student would have to try, to find a part's truth by elimination."""

from collections.abc import Iterator, Sequence

from blattwerk.errors import BlattwerkError
from blattwerk.files.cache import Cache
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.variant import Variant
from blattwerk.kinds import HasOptions

SAMPLE_SIZE = 24
_KNOWN = Cache()


def possible_answers(variant: Variant, part: Part) -> int:
    """The number of candidates, or 0 if there are too many to list.

    Without lettered options, it is judged from variants that are nobody's, so it says nothing of this truth.
    """
    if isinstance(kind := variant.kind(part), HasOptions):
        return len(kind.keys)
    name = variant.exercise.folder, repr(variant.options)
    return _KNOWN.get(name, variant.exercise, lambda: _by_part(variant)).get(part.name, 0)


def _by_part(variant: Variant) -> dict[str, int]:
    try:
        drawer = Drawer(variant.exercise, variant.options, {})
        sample = [drawer.draw(Rng("sample", number)).variant for number in range(SAMPLE_SIZE)]
    except BlattwerkError:  # These options work only with the givens that the sheet pins.
        return {}
    return {
        part.name: min(filter(None, (_few_truths(sample, part), *_list_lengths(sample, part))), default=0)
        for part in variant.parts
        if part.kind.has_value
    }


def _few_truths(sample: Sequence[Variant], part: Part) -> int:
    """A truth that never changes could be anything, and one that rarely repeats has many more values."""
    count = len({variant.kind(part).to_text(variant.truth(part)) for variant in sample})
    return count if 1 < count <= len(sample) // 3 else 0


def _list_lengths(sample: Sequence[Variant], part: Part) -> Iterator[int]:
    """As in "Which of these k is best?": the truth is always one entry of a list that the student sees."""
    for name in sample[0].visible:
        lists = [own if isinstance(own := variant.visible.get(name), tuple) else () for variant in sample]
        if all(variant.truth(part) in own for variant, own in zip(sample, lists, strict=True)):
            yield min(map(len, lists))
