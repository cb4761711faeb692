import pytest

from pqsim import InputError
from pqsim.studies.calibration.table import read_table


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
