"""Keeping a class's statuses in a long-running process, so that one hand-in costs one team's status."""

from collections.abc import Callable, Collection, Mapping, Sequence
from threading import Lock

from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.status.team import TeamStatus


class ClassStatuses:
    """A cache of each team's status. Threads may share it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._known: Mapping[str, TeamStatus] = {}
        self._shared: object = None
        self._own: Sequence[Mapping[str, object]] = ()

    def get(
        self,
        teams: Mapping[str, Ids],
        shared: object,
        own: Sequence[Mapping[str, object]],
        work_out: Callable[[Collection[str]], Mapping[str, TeamStatus]],
    ) -> Mapping[str, TeamStatus]:
        """The statuses of `teams`, by student. It is the same object for as long as none has changed.

        All are worked out again when `shared` changes, and a team's when a member's value in `own` does.
        """
        with self._lock:
            known = self._known if shared == self._shared else {}
            changed = teams.keys() - known.keys()
            for before, after in zip(self._own, own, strict=False):
                changed |= _differing(before, after) & teams.keys()
            if changed:
                fresh = work_out({member for id in changed for member in teams[id]})
                self._known = {id: fresh.get(id) or known[id] for id in teams}
            self._shared, self._own = shared, own
            return self._known


def _differing(before: Mapping[str, object], after: Mapping[str, object]) -> set[str]:
    keys = () if before is after else before.keys() | after.keys()
    return {key for key in keys if (old := before.get(key)) is not (new := after.get(key)) and old != new}
