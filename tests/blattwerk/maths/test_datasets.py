import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from blattwerk import Data
from blattwerk.maths.values import from_json, to_json

NEW_YEAR = pd.Timestamp(2027, 1, 1)


def frames(data, folder, monkeypatch):
    """The data set as parts get it when it is drawn and when it is graded, and as the notebook reads it."""
    monkeypatch.chdir(folder)
    (folder / data.file).write_bytes(data.content)
    stored = from_json(json.loads(json.dumps(to_json(data))))
    return [data.load(), stored.load(), eval(stored.loading(), {"pd": pd})]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["NA", "EU"], None),
        (["None", "null", "n/a", "nan"], None),
        (["01067", "80331"], None),
        (["True", "False"], None),
        (["", "a"], None),
        (["NA", None], None),
        ([" 1", "1e3"], None),
        (np.array(["NA", "SA"]), ["NA", "SA"]),
        (pd.Categorical(["NA", "1"]), ["NA", "1"]),
        ([date(2027, 1, 1), None], [NEW_YEAR, None]),
        (
            [datetime(2027, 1, 1), datetime(2027, 1, 1, 0, 0, 0, 5)],
            [NEW_YEAR, NEW_YEAR + pd.Timedelta("5us")],
        ),
        (np.array(["2027-01-01"], "datetime64[ns]"), [NEW_YEAR]),
        ([np.datetime64("2027-01-01")], [NEW_YEAR]),
        (pd.date_range("2027-01-01", periods=1, tz="UTC"), [NEW_YEAR.tz_localize("UTC")]),
        (["2027-01-01"], None),
    ],
)
def test_parts_and_the_notebook_get_what_the_author_drew(tmp_path, monkeypatch, column, expected):
    data = Data({"a": column, "gaps": [None, 1.5, 2, 3][: len(column)]})
    for frame in frames(data, tmp_path, monkeypatch):
        assert [None if pd.isna(each) else each for each in frame["a"]] == (expected or column)
        assert frame["gaps"].dtype == float


def test_plain_columns_are_stored_and_read_as_in_earlier_releases():
    data = Data({"town": ["Köln", None], "size": [1, 2]})
    assert (list(to_json(data)), data.loading()) == (["file", "array", "csv"], 'pd.read_csv("data.csv")')


def test_times_that_a_file_cannot_give_back_are_refused():
    with pytest.raises(ValueError, match="'t' need one offset"):
        Data({"t": pd.date_range("2027-03-27", periods=3, tz="Europe/Berlin")})
