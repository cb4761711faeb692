import pytest

from pqsim import InputError
from pqsim.importers.measured_runs import read_table


@pytest.mark.parametrize(
    "text",
    [
        "dop,elapsed_s\n2,1234.5\n4,90\n",
        "Night runs\r\n\r\nDOP;Elapsed (s);\r\n2;1.234,5;\r\n;;\r\n4;90;\r\nTotal;1324,5;\r\n",
        'dop,elapsed_s,cpu_s\n2.0,"1,234.5",n/a\ndop,elapsed_s,cpu_s\n4,00:01:30,\n',
        "| dop | elapsed_s |\n|---|---|\n| 2 | 1234.5 s |\n| 4 | 1.5 min |\n",
        "  DOP  ELAPSED_S\n----- ----------\n    2     1234.5\n    4         90\n\n2 rows selected.\n",
        "dop,elapsed_s,status,jobs.a.mean_s\n2,1234.5,done,1\n3,1,ORA-01652,1\n4,90,done,1\n",
    ],
)
def test_forms(text):
    runs, _ = read_table(text, "runs.csv")
    assert [(run.settings, run.measured) for run in runs] == [
        ({"dop": "2"}, {"elapsed_s": 1234.5}),
        ({"dop": "4"}, {"elapsed_s": 90}),
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("dop,time\n1,2\n", "no column named elapsed_s"),
        ("dop,elapsed_s\n", "no measured runs"),
        ("dop;elapsed_s\n1;1,234\n", "runs.csv:2: elapsed_s: '1,234' is ambiguous"),
        ("dop,elapsed_s\n1,12,5\n", "runs.csv:2: has more cells"),
        ("dop,elapsed_s\n1,-3\n", "must not be negative"),
        ("dop,elapsed_s\n1,0\n", "must be more than 0"),
        ("dop,elapsed_s,dop\n1,2,3\n", "given twice"),
        ("workers,elapsed_s\n1,20\n2,10\n", "no column says how the runs differ"),
    ],
)
def test_faults(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read_table(text, "runs.csv")


def test_unused_columns_are_named():
    assert read_table("dop,elapsed_s,cpu\n1,2,3\n", "runs.csv")[1] == ["runs.csv: columns not used: cpu"]


@pytest.mark.parametrize(
    ("cells", "first_s"),
    [
        (["1.046", "270,5"], 1046),
        (["1.046 s", "270,5 s"], 1046),
        (["1,046", "270,5"], 1.046),
        (["1.046", "270.5"], 1.046),
        (["1,046", "270.5"], 1046),
        (["1 046,5", "270"], 1046.5),
    ],
)
def test_the_other_numbers_say_what_a_mark_means(cells, first_s):
    runs, _ = read_table("dop;elapsed_s\n" + "".join(f"1;{cell}\n" for cell in cells), "runs.csv")
    assert runs[0].measured == {"elapsed_s": first_s}


def test_a_mark_that_nothing_explains_is_refused():
    with pytest.raises(InputError, match=r"runs.csv:2: elapsed_s: '1.046' is ambiguous"):
        read_table("dop;elapsed_s\n1;1.046\n4;270\n", "runs.csv")


def test_a_status_is_read_or_refused():
    rows = "dop,elapsed_s,status\n1,9,OK\n2,8,DONE (ALL ROWS)\n3,7,Done.\n4,6,DONE (FIRST N ROWS)\n5,5,DONE (ERROR)\n"
    runs, notes = read_table(rows, "runs.csv")
    assert [run.settings["dop"] for run in runs] == ["1", "2", "3"]
    assert notes[-1] == "runs.csv:6: left out, as its status is 'DONE (ERROR)'"
    with pytest.raises(InputError, match=r"runs.csv:7: status: 'amber' does not say"):
        read_table(rows + "6,4,amber\n", "runs.csv")
