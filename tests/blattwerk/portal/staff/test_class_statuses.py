"""The statuses that a server keeps must be those that are worked out afresh."""

import random

import pytest

from blattwerk.files import dates
from blattwerk.generator.course.events import Extension
from blattwerk.grader.intake.hand_ins import store
from blattwerk.grader.status import SheetRecords


def facts(statuses):
    return {
        id: (
            s.basis,
            s.questions,
            s.result,
            s.no_feedback,
            s.window.is_open,
            s.hand_ins,
            [f.state for f in s.files],
        )
        for id, s in statuses.items()
    }


@pytest.mark.slow
def test_kept_statuses_follow_every_kind_of_change(school, clock):
    kept, rng = SheetRecords(*school.open()), random.Random(1)

    def hand_in(id):
        store(
            school.root,
            "b",
            id,
            dates.now(),
            "upload",
            (school.root / "release/b" / id / "b.ipynb").read_bytes(),
        )

    def extend(id):
        kept.record(
            Extension(time=dates.now(), by="", students=(id,), until=dates.parse_time("2999-01-25", "UTC"))
        )

    changes = [
        hand_in,
        extend,
        lambda id: school.write("overrides/b.csv", f"student,variable,points\n{id},q2_why,1\n"),
        lambda id: school.write("overrides/b.owners.csv", f"file,student\nfirst.ipynb,{id}\n"),
        lambda id: (
            school.hand_in(school.notebook(id, q2_double=str(rng.random())), f"{id}.ipynb"),
            school.grade(),
        ),
        lambda id: clock(f"2999-01-{rng.randrange(14, 28)}T12:00"),
        lambda id: school.grade(),
    ]
    for change in rng.sample(changes * 3, len(changes) * 3):
        kept.of_class(dates.now())
        change(f"s{rng.randrange(1, 8)}")
        now = dates.now()
        assert facts(kept.of_class(now)) == facts(SheetRecords(*school.open()).statuses(now))
