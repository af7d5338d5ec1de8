"""Which of an exercise's definitions build on which."""

from functools import lru_cache

from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import CodePart, Exercise, Part


@lru_cache(maxsize=256)
def answers(model: Exercise) -> frozenset[str]:
    """The parts, and the steps that build on one. A question must not show any of them."""
    found = set(model.parts)
    for name, step in model.definitions.items():
        if found.intersection(step.arguments):
            found.add(name)
    return frozenset(found)


@lru_cache(maxsize=4096)
def recomputed(model: Exercise, part: Part, definition: Definition) -> tuple[str, ...]:
    """The steps, and the part itself, that a definition builds on, in the order they were declared."""
    wanted = set(definition.arguments)
    found = []
    for name, other in reversed(model.definitions.items()):
        if name in wanted and (name == part.name or name not in model.parts):
            found.append(name)
            wanted.update(other.arguments)
    return tuple(reversed(found))


@lru_cache(maxsize=4096)
def sources(model: Exercise, part: Part, definition: Definition) -> tuple[str, ...]:
    """Every name that a definition takes, directly or through steps."""
    through = [definition, *(model.definitions[name] for name in recomputed(model, part, definition))]
    return tuple(dict.fromkeys(name for each in through for name in each.arguments))


@lru_cache(maxsize=4096)
def needs(model: Exercise, part: Part, definition: Definition) -> tuple[str, ...]:
    """The earlier parts that a definition builds on, directly or through steps."""
    if isinstance(part, CodePart):
        called = {*definition.listing.used, *(name for trial in part.trials for name in trial.uses)}
        called |= {*part.definition.listing.used} if part.name in called else set()
        return tuple(name for name in model.parts if name in called and name != part.name)
    if not part.kind.has_value:
        return ()
    wanted = sources(model, part, definition)
    return tuple(name for name in model.parts if name in wanted and name != part.name)
