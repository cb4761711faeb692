"""pqsim's spinning disks against DiskSim 4.0 (Greg Ganger and others, CMU).

    python benchmarks/disksim.py FOLDER

FOLDER holds DiskSim's closed-loop figures as referee.csv, and its drives as drives.yaml.
"""

import argparse
from pathlib import Path

import pandas as pd
import yaml

from pqsim.model.simulation import simulate
from pqsim.spec.scenario import Scenario

BLOCK_BYTES = 8192
LOOKUPS = 3000
FREE = dict.fromkeys(("block", "block_byte", "row", "io", "cache_block", "latch", "aggregate"), 0)
LAYOUT = ["drive", "disks", "stripe_kib", "request_kib", "depth", "queueing", "streams"]


def predicted(row, drive, exact):
    """MB/s of a scan with a fixed range for each stream, or random reads a second."""
    sheet = drive["data_sheet"]
    disk = {f"{key}_seek": f"{sheet[f'{key}_seek_ms']} ms" for key in ("track", "average", "full")} | {
        "capacity": sheet["capacity_bytes"],
        "rpm": sheet["rpm"],
        "transfer_rate": f"{sheet['transfer_rate_mb_s']} MB/s",
        "queue_depth": drive["as_run"]["queueing"][row.queueing]["queue_length"],
        "cache_segments": drive["cache"]["segments"],
        "read_ahead": f"{drive['cache']['most_read_ahead_kib']}k",
        "interface_rate": f"{10_000 if row.group == 'b' else drive['as_run']['bus_mb_s']} MB/s",
    }
    if row.group == "c":
        size_bytes = int(0.995 * sheet["capacity_bytes"])
        statement = {"plan": [{"index_lookup": {"table": "t", "rows": LOOKUPS // row.streams}}]}
        sessions = row.streams
        work = LOOKUPS // row.streams * row.streams
    else:
        size_bytes = drive["table_region"]["bytes"] * row.disks
        statement = {"dop": row.streams, "plan": [{"scan": {"table": "t", "granules": "fixed"}}, "aggregate"]}
        sessions = 1
        work = size_bytes / 1e6
    layout = {"striping": "os", "stripe_size": f"{row.stripe_kib:g}k"} if row.disks > 1 else {"striping": "none"}
    parameters = {"db_cache_size": "4M", "parallel_min_servers": 32, "parallel_max_servers": 64}
    parameters["db_file_multiblock_read_count"] = row.request_kib * 1024 // BLOCK_BYTES
    table = {"size": size_bytes, "rows": size_bytes // BLOCK_BYTES}
    scenario = {
        "hardware": {"cpu": {"cores": 64}, "storage": {"array": {"disks": row.disks, "disk": disk}}},
        "database": {"parameters": parameters, "tablespaces": {"users": layout}, "tables": {"t": table}},
        "costs": FREE | {"read_depth": row.depth},
        "statements": {"q": statement},
        "workload": {"q": {"statement": "q", "sessions": sessions}},
    }
    return work / simulate(Scenario.model_validate(scenario), exact=exact).elapsed_s


def errors(name, rows):
    error = (rows.ratio - 1).abs()
    print(f"{name}: median {error.median():.1%}, 90th percentile {error.quantile(0.9):.1%}, of {len(rows)}")


def poor_choices(name, rows, key):
    """How often pqsim's best value of a key loses over 10% by DiskSim's figures."""
    groups = [group for _, group in rows.groupby([other for other in LAYOUT if other != key]) if len(group) > 1]
    poor = sum(group.referee[group.pqsim.idxmax()] < 0.9 * group.referee.max() for group in groups)
    print(f"Choices of {name} that lose over 10%: {poor} of {len(groups)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--exact", action="store_true")
    parser.add_argument("--csv", help="where to write every row")
    arguments = parser.parse_args()
    drives = yaml.safe_load((arguments.folder / "drives.yaml").read_text())
    rows = pd.read_csv(arguments.folder / "referee.csv").query("group != 'd' and converged == 1").copy()
    rows["referee"] = rows.mb_per_s.fillna(rows.iops)
    rows["pqsim"] = [predicted(row, drives[row.drive], arguments.exact) for row in rows.itertuples()]
    rows["ratio"] = rows.pqsim / rows.referee
    if arguments.csv:
        rows.to_csv(arguments.csv)

    striped = rows[rows.group == "b"]
    errors("One disk", rows[rows.group == "a"])
    errors("Stripe sets, two streams or more, fcfs", striped.query("streams > 1 and queueing == 'fcfs'"))
    errors("The same, queued", striped.query("streams > 1 and queueing != 'fcfs'"))
    alone = striped.query("streams == 1").ratio
    print(f"One stream on a stripe set: {alone.min():.2f} to {alone.max():.2f} times DiskSim")
    random = rows[rows.group == "c"]
    bounds = random.pivot_table(index=["drive", "streams"], columns="queueing", values="referee")
    queued = random[random.queueing != "fcfs"].join(bounds, on=["drive", "streams"])
    low = (queued.pqsim / queued[["tcq-clook", "tcq-sptf"]].min(axis=1)).min()
    high = (queued.pqsim / queued[["tcq-clook", "tcq-sptf"]].max(axis=1)).max()
    print(f"Random reads: at least {low:.2f} times the slower scheduler, at most {high:.2f} times the faster")
    poor_choices("DOP", striped, "streams")
    poor_choices("stripe size", striped, "stripe_kib")


if __name__ == "__main__":
    main()
