"""Each kind of table gives what its environment or class takes."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import oljax as ol
from oljax.data import DataError

MUSHROOMS = "kind,cap,root\np,x,?\ne,b,c\ne,x,?\np,x,e"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text, encoding="utf-8")
        return tmp_path / "table.csv"

    return write


def dated(dates):
    return "Date,low,high,Actual load\n" + "".join(f"{date},1,4,2\n" for date in dates)


def test_reading_needs_no_jax():
    code = "import sys, oljax; oljax.data.losses([[0.5]]); sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_losses_name_the_experts_and_stay_binary(file):
    spec = ol.experts.RecordedLosses(ol.data.losses(file(",ann,bob\n0,0,TRUE\n\n1,1,false\n"))).spec(2)
    assert (spec.names, spec.binary) == (("ann", "bob"), True)


@pytest.mark.parametrize("name", ["id", "Round", "t", "Year", "userID", "sample_id", ""])
def test_an_id_is_the_index(file, name):
    table = ol.data.losses(file(f"{name},a,b\n3,0,1\n7,1,1\n"))
    assert (list(table), list(table.index)) == (["a", "b"], [3, 7])


@pytest.mark.parametrize(
    ("name", "cells"), [("month", [11, 12, 1, 2]), ("when", [20240101, 20240108, 20240115, 20240201])]
)
def test_what_may_be_a_time_is_asked_about(name, cells):
    table = {"a": [0.5] * 4, name: cells}
    with pytest.raises(DataError, match=f"index='{name}'"):
        ol.data.losses(table)
    assert list(ol.data.losses(table, columns=[name.upper(), 0])) == [name, "a"]


def test_a_wrong_column_gets_a_suggestion(file):
    with pytest.raises(DataError, match="Pass outcome='Actual load'"):
        ol.data.forecasts(file(dated(["2024-01-01"])), "Actual lod")
    with pytest.raises(DataError, match="name this column twice"):
        ol.data.forecasts(file(dated(["2024-01-01"])), "low", columns=["low", "high"])


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-05", "2024-01-13"),
        ("2024/01/05", "2024/01/13"),
        ("05/01/2024", "13/01/2024"),
        ("1/5/24", "1/13/24"),
        ("05.01.2024 00:00", "13.01.2024 00:00"),
        ("5 Jan 2024", "13 Jan 2024"),
        (20240105, 20240113),
        (45296, 45304),
    ],
)
def test_dates_are_the_index(file, dates):
    forecasts, outcomes = ol.data.forecasts(file(dated(dates)), "actual_load")
    assert list(forecasts) == ["low", "high"]
    assert list(forecasts.index) == list(outcomes.index) == [pd.Timestamp(2024, 1, 5), pd.Timestamp(2024, 1, 13)]


def test_a_spreadsheets_months(file):
    index = ol.data.forecasts(file(dated(["Dec-23", "Jan-24"])), -1).outcomes.index
    assert list(index) == [pd.Timestamp(2023, 12, 1), pd.Timestamp(2024, 1, 1)]


def test_doubtful_dates(file):
    path = file(dated(["01/02/2024", "01/03/2024"]))
    with pytest.raises(DataError, match=r"row 2, column 'Date'.*two ways.*date_format='%d/%m/%Y'"):
        ol.data.forecasts(path, -1)
    assert list(ol.data.forecasts(path, -1, date_format="%d/%m/%Y").outcomes.index.month) == [2, 3]
    with pytest.raises(DataError, match="row 3, column 'Date': '2024-02-30' is not a date"):
        ol.data.forecasts(file(dated(["2024-02-28", "2024-02-30"])), -1)
    with pytest.raises(DataError, match=r"row 3.*time zone"):
        ol.data.forecasts(file(dated(["2024-02-28 10:00", "2024-02-29 10:00+01:00"])), -1)
    with pytest.raises(DataError, match=r"row 3.*before the one above"):
        ol.data.forecasts(file(dated(["2024-02-28", "2024-02-27"])), -1)


def test_a_missing_forecast_sleeps_and_a_missing_outcome_is_no_round(file):
    game = ol.experts.Forecasts(*ol.data.forecasts(file("y,a,b\n1,NA,3\n,4,\n2,-,5\n"), "y"))
    assert (game.experts, game.rounds) == (["a", "b"], 2)
    assert game.rows.advice.awake.tolist() == [[0, 1], [1, 0], [0, 1]]
    for text, message in [
        ("y,a,b\n,2,3\n,4,5\n", "column 'y': it has no outcomes"),
        ("y,a,b\n1,2,3\n2,,\n", "row 3: every forecast is missing"),
        ("y,a,b\n1,2,\n2,4,\n", "column 'b': it has no forecasts"),
        ("y,a,b\n1,2,3\n2,4\n", "row 3: expected 3 fields"),
    ]:
        with pytest.raises(DataError, match=message):
            ol.data.forecasts(file(text), "y")


def test_letter_codes_become_indicators(file):
    features, labels = ol.data.examples(file(MUSHROOMS), "kind", positive="P")
    assert list(features) == ["cap=b", "cap=x", "root=?", "root=c", "root=e"]
    assert features.to_numpy().tolist() == [[0, 1, 1, 0, 0], [1, 0, 0, 1, 0], [0, 1, 1, 0, 0], [0, 1, 0, 0, 1]]
    assert labels.tolist() == [1, -1, -1, 1]
    assert ol.classification.Examples(features, labels).rounds == 4
    bare = file(MUSHROOMS.partition("\n")[2])
    with pytest.raises(DataError, match="header=False"):
        ol.data.examples(bare, 0)
    assert ol.data.examples(bare, 0, header=False).labels.tolist() == list("peep")


@pytest.mark.parametrize(
    "rows",
    [
        "red,toxic\nbrown,edible\nwhite,edible\n",
        "red,toxic\n" + "brown,edible\n" * 300 + "red,toxic\n",
        "5more,good\n2,bad\n3,good\n4,good\n5more,bad\n",
        "A1,good\nB2,bad\n33,fair\nC4,bad\n",
        "?,good\n2,bad\n3,fair\n",
    ],
    ids=["no repeats", "late repeat", "codes among numbers", "a number among codes", "missing"],
)
def test_a_first_row_of_text_is_not_taken_for_names_on_trust(file, rows):
    labels = [row.split(",")[1] for row in rows.split()]
    with pytest.raises(DataError, match=r"row 1: this row could be names or data.*header=True.*header=False"):
        ol.data.examples(file(rows), -1, categories=0)
    assert ol.data.examples(file(rows), -1, categories=0, header=False).labels.tolist() == labels
    for label, header in [("Kind", None), (-1, True)]:
        assert ol.data.examples(file("x,kind\n" + rows), label, categories=0, header=header).labels.tolist() == labels


def test_hypotheses_in_words_keep_their_first_row(file):
    path = file("never,no,no\nalways,yes,yes\n")
    with pytest.raises(DataError, match="header=False"):
        ol.data.hypotheses(path)
    assert ol.data.hypotheses(path, header=False).names == ("never", "always")


def test_a_name_may_also_be_a_value_beside_a_column_of_numbers(file):
    assert ol.data.examples(file("heat,rain\n5.5,rain\n9,sun\n"), -1).labels.tolist() == ["rain", "sun"]


def test_an_all_numeric_header_is_asked_about(file):
    path = file("1,2,3\n0.64,278,1\n0,15841,1\n0.2,9,0\n")
    with pytest.raises(DataError, match=r"row 1.*header=True"):
        ol.data.examples(path, -1)
    for label in (-1, "3", 3):
        assert ol.data.examples(path, label, header=True).labels.tolist() == [1, 1, 0]
    with pytest.raises(DataError, match="name of one column and the position of another"):
        ol.data.examples(path, 2, header=True)


def test_many_classes():
    table = {"x": [0.5] * 5, "y": ["rain", "Rain ", "sun", "fog", "rain"]}
    assert ol.contextual.MulticlassRewards(*ol.data.examples(table, "y")).names == ("fog", "rain", "sun")
    with pytest.raises(DataError, match=r"rarest of 3 labels.*positive=\['sun'\]"):
        ol.data.examples(table, "y", positive="sun")
    assert ol.data.examples(table, "y", positive=["sun", "fog"]).labels.tolist() == [-1, -1, 1, 1, -1]


@pytest.mark.parametrize(
    ("labels", "positive"), [([2, 4], 4), ([2.0, 4.0], "4"), ([False, True], "TRUE"), ([-1, 1], "+1")]
)
def test_any_two_values_are_labels(labels, positive):
    assert ol.data.examples({"x": [0.5, 1], "y": labels}, "y", positive=positive).labels.tolist() == [-1, 1]


@pytest.mark.parametrize(
    "cells",
    [["1.5", "2", "l.5"], ["$5", "$6", "$5"], ["a", "A", "a"], ["red", "red.", "red"], [f"n{k}" for k in range(12)]],
)
def test_doubtful_categories_must_be_stated(cells):
    table = {"x": cells, "y": [1] * len(cells)}
    with pytest.raises(DataError, match="categories='x'"):
        ol.data.examples(table, "y")
    assert list(ol.data.examples(table, "y", categories="x").features) == [f"x={cell}" for cell in sorted(set(cells))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MUSHROOMS + "\n" + MUSHROOMS, "row 6: the header is repeated"),
        (MUSHROOMS + "\n?,x,e", "row 6, column 'kind': the label is missing"),
        ("kind,x\n0.5,1\n", "row 2, column 'kind': a label must be a whole number"),
        ("kind,x\n0,1\n1,?\n", "row 3, column 'x': the value is missing"),
    ],
)
def test_faulty_examples(file, text, message):
    with pytest.raises(DataError, match=message):
        ol.data.examples(file(text), "kind")


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("-1", "+1"), ("-", "+"), ("No", "Yes"), ("FALSE", "TRUE")])
@pytest.mark.parametrize("rows", [",x,y\nnever,{0},{0}\nlate,{0},{1}\n", "x,y,Name\n{0},{0},never\n{0},{1},late\n"])
def test_hypotheses(file, rows, no, yes):
    H = ol.classes.HypothesisClass(*ol.data.hypotheses(file(rows.format(no, yes))))
    assert H.names == ("never", "late")
    assert H.table.tolist() == [[False, False], [False, True]]


def test_faulty_hypotheses(file):
    assert ol.data.hypotheses(np.eye(3)).names is None
    with pytest.raises(DataError, match="row 3, column 'y': '0' is not a label"):
        ol.data.hypotheses(file("x,y\n-1,1\n-1,0\n"))
    with pytest.raises(DataError, match="row 3: each hypothesis needs a name of its own"):
        ol.data.hypotheses(file("h,x\na,0\na,1\n"), index="h")
