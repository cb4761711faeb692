"""Storage benchmarks are known by their structure, and their units are read."""

import json

import pytest

from pqsim.spec.errors import InputError
from tests.importers.sources import FAULTS

ORION = (FAULTS / "orion-usecs.txt").read_text(encoding="utf-8")
FIO_3 = """\
$ fio --name=scan --direct=1 --rw=read --bs=1M
scan: (g=0): rw=read, bs=(R) 1024KiB-1024KiB, (W) 1024KiB-1024KiB, ioengine=libaio, iodepth=1
probe: (g=1): rw=randread, bs=(R) 8192B-8192B, (W) 8192B-8192B, ioengine=libaio, iodepth=1
fio-3.28
scan: (groupid=0, jobs=1): err= 0: pid=11: Mon Jan  4 10:00:00 2021
  read: IOPS=500, BW=500MiB/s (524MB/s)(29.3GiB/60001msec)
    clat (msec): min=1, max=9, avg= 1.99, stdev= 0.10
probe: (groupid=1, jobs=1): err= 0: pid=12: Mon Jan  4 10:01:00 2021
  read: IOPS=12.5k, BW=97.7MiB/s (102MB/s)(5859MiB/60001msec)
    clat (nsec): min=51k, max=900k, avg=80000.00, stdev=10.00
   iops        : min= 100, max= 200, avg=150.00, stdev= 1.00, samples=119

Run status group 0 (all jobs):
"""
FIO_2 = """\
direct=1
a: (g=0): rw=read, bs=1M-1M/1M-1M/1M-1M, ioengine=sync, iodepth=1
a: (groupid=0, jobs=1): err= 0: pid=11: Mon Jan  4 10:00:00 2016
  read : io=6000.0MB, bw=102400KB/s, iops=100, runt= 60000msec
    clat (usec): min=9000, max=12000, avg=10000.00, stdev=10.00
a: (groupid=0, jobs=1): err= 0: pid=12: Mon Jan  4 10:00:00 2016
  read : io=6000.0MB, bw=100.0MB/s, iops=100, runt= 60000msec
    clat (usec): min=9000, max=12000, avg=10000.00, stdev=10.00
"""


def fio_json(**options):
    return json.dumps({"fio version": "3", "jobs": [{"job options": options, "read": {"bw": 1000}}]}) + "\n"


def disk(imported):
    figures = imported.scenario["hardware"]["storage"]["measured"]["disk"]
    return [figures.get(key) for key in ("transfer_rate", "iops", "latency")], "calibration" in imported.scenario


CASES = {
    "Orion": (ORION, ["900 MiB/s", 40000, "250 us"], True),
    "Orion before it named its unit": (ORION.replace("250.000 usecs", "8.62"), ["900 MiB/s", 40000, "8.62 ms"], True),
    "Orion of writes": (f"Write: 100%\n{ORION}", ["900 MiB/s", None, None], False),
    "Orion of small reads": ("Small IO size: 4 KB\n" + ORION.partition("\n")[2], ["164 MB/s", 40000, "250 us"], False),
    "fio 3": (FIO_3, ["524 MB/s", 12500, "80 us"], True),
    "fio 3, without its command": (FIO_3.partition("\n")[2], ["524 MB/s", 12500, "80 us"], False),
    "fio 2, two jobs at once": (FIO_2, ["210 MB/s", None, "10 ms"], True),
    "fio 2, run twice": (FIO_2 + FIO_2, ["210 MB/s", None, "10 ms"], True),
    "fio's default is the page cache": (fio_json(), ["1.02 MB/s", None, None], False),
    "fio, direct": (fio_json(direct="1"), ["1.02 MB/s", None, None], True),
    "fio, random, with no IOPS": (fio_json(direct="1", rw="randread"), ["1.02 MB/s", None, None], False),
    "fio, small and sequential": (FIO_2.replace("iops=100", "iops=25600"), ["210 MB/s", None, "9 ms"], False),
    "fio, unbuffered": (fio_json(buffered="0"), ["1.02 MB/s", None, None], True),
    "CALIBRATE_IO with units": (
        "Max IOPS = 900\nLatency = 250 us\nMax MBPS = 2 GB/s\n",
        ["2048 MiB/s", 900, "250 us"],
        True,
    ),
    "a unit in the label": ("max_mbps = 70, latency (usec) = 250\n", ["70 MiB/s", None, "250 us"], True),
}


@pytest.mark.parametrize(("text", "figures", "is_trusted"), CASES.values(), ids=CASES)
def test_figures(folder, text, figures, is_trusted):
    assert disk(folder.imported(text)) == (figures, is_trusted)


def test_orion_is_not_calibrate_io(folder):
    imported = folder.imported("orion-usecs.txt")
    assert list(imported.kinds.values()) == [["Orion benchmark"]]
    assert "io_calibration" not in imported.text


def test_a_scans_rate_is_not_replaced_by_a_lesser_figure(folder):
    assert disk(folder.imported(ORION, fio_json())) == disk(folder.imported(ORION))
    apart = folder.scenario(ORION, fio_json(), "no-hash-1.txt")
    assert apart.hardware.storage["measured"].disk.transfer_rate_bytes_per_s == 900 * 2**20


def test_a_pluggable_databases_caps_are_no_benchmark(folder):
    assert "hardware" not in folder.imported("sga_target=2G\nmax_iops=900\nmax_mbps=70\n").scenario


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("The link is 100 Mbps and we saw a latency of 5 ms, so I doubt MBPS = 70 is right.\n", "not of a kind"),
        ("Could you send the SQL Monitoring Report with its Global Information?\n", "not of a kind"),
        ("WORKLOAD REPOSITORY report for\n\nParameter Name  Begin value\nsga_target  2147483648\n", "is an AWR"),
        (ORION.replace("usecs", "ticks"), "line 3 has a latency in 'ticks'"),
        ("max_iops = 9\nmax_mbps = 70 Gbit/s\n", "line 2 has MBPS in 'Gbit/s'"),
        ("ORION VERSION 19.0.0.0.0\nSmall IO size: 8 KB\n", "_summary.txt"),
        (fio_json(rw="scattered"), "rw='scattered', which is none of fio's"),
        (FIO_2.replace("err= 0", "err=22"), "failed with error 22"),
    ],
)
def test_refusals(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        folder.imported(text)
