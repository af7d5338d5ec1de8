"""A formula of propositional logic."""

from blattwerk.kinds.logic.kind import Logic

__all__ = ["Logic"]
