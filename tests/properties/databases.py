"""Random tablespaces, tables and parameters."""

TABLES = ["big", "middle", "small"]


def database(dice, machine, unit_bytes):
    """The largest table has 40 units."""
    tablespaces = {"users": _tablespace(dice, machine, "data"), "other": _tablespace(dice, machine, "scratch")}
    for role in "temp", "redo", "undo":
        if dice.chance(0.7):
            tablespaces[role] = _tablespace(dice, machine, dice.pick("data", "scratch")) | {role: True}
            tablespaces[role] |= dice.some(odds=0.15, size=[unit_bytes])
    indexes = {
        f"{name}_key": {"table": name}
        | dice.some(clustering=[0.5, 1], key_size=[4, 40], local=[True], distinct_keys=[1, 2, 1000])
        | dice.some(since=7.3, kind=["bitmap"])
        | dice.some(tablespace=["other"])
        for name in TABLES
    }
    group = dice.some(degree_limit=[1, 2], server_limit=[0, "50%"], queue_timeout=["0 s", "0.1 s"])
    group |= dice.some(timeout_action=["run"], bypass_queue=[True])
    edition = dice.aside(edition=["standard"]) | (dice.aside(multitenant=[True]) if float(dice.release) > 12 else {})
    return (
        edition
        | {
            "release": dice.release,
            "parameters": _parameters(dice),
            "tablespaces": tablespaces,
            "tables": {
                name: _table(dice, units * unit_bytes) for name, units in zip(TABLES, (40, 6, 0.1), strict=True)
            },
            "indexes": indexes,
            "consumer_groups": {} if dice.old else {"batch": group, "online": {"shares": 3}},
        }
        | dice.some(since=11, io_calibration=[{"max_pmbps": "100 kB/s"} | dice.some(max_mbps=["10 kB/s", "1 GB/s"])])
    )


def _tablespace(dice, machine, storage):
    space = {"storage": storage, "striping": dice.pick("none", "oracle", "os", "both", "asm")}
    space |= dice.some(stripe_size=["8k", "64k", "100k", "4M"], files=["cooked"], nodes=[[0], [machine["nodes"] - 1]])
    space |= dice.some(initial=["16k", "5M"], next=["64k", "10M"], pctincrease=[0, 50], extents=["dictionary"])
    space |= dice.rare(since=7.3, extents=["temporary"]) | dice.rare(since=11, extents=["local"])
    space |= dice.rare(stripe_size=[512, "1G"])
    disks = machine["storage"][storage]["disks"]
    if dice.chance(0.15):
        space["disks"] = dice.rng.sample(range(disks), disks := dice.rng.randint(1, disks))
    if disks >= 3:
        parity = ["raid5"] * (space["striping"] in ("os", "both", "asm"))
        space |= dice.some(odds=0.5, redundancy=["mirror", "triple", *parity])
    return space | dice.some(width=[disks] if space.get("redundancy") == "raid5" else [1, disks])


def _table(dice, size_bytes):
    table = {"size": max(1, round(size_bytes))}
    table |= dice.some(odds=0.8, rows=[round(size_bytes / dice.pick(50, 200, 1000))])
    table |= dice.some(degree=[2, 5, "default"], partitions=[4, [1, 1, 10]], tablespace=["other"])
    table |= dice.some(odds=0.15, cache=[True], row_size=[10, 300])
    table |= dice.aside(resident=["30%", "100%"])
    table |= dice.some(since=11, compression=[3]) | dice.some(until=8, instances=[2, "default"])
    table |= dice.rare(rows=[0, 1], partitions=[100, [1e-6, 1]])
    return table | (dice.pick({"size": 1, "rows": 0}, {"size": "8k", "rows": 1}) if dice.chance(0.05) else {})


def session_parameters(dice):
    return (
        dice.some(sort_area_size=["64k", "1M", "30M"], db_file_multiblock_read_count=[4, 16])
        | dice.some(sort_area_retained_size=[0, "32k"], optimizer_mode=["all_rows"])
        | dice.some(until=8, sort_read_fac=[1, 8])
        | dice.some(7.2, 8, sort_direct_writes=[True, False, "auto"], sort_write_buffers=[1, 4])
        | dice.some(7.2, 8, sort_write_buffer_size=["8k", "64k"])
        | dice.some(since=7.3, hash_area_size=["100k", "8M"], always_anti_join=["hash", "nested_loops"])
        | dice.some(since=7.3, odds=0.15, hash_join_enabled=[False], parallel_min_percent=[0, 50, 100])
        | dice.some(since=11, workarea_size_policy=["manual", "auto"], parallel_force_local=[True])
        | dice.some(since=11, odds=0.4, parallel_degree_policy=["auto", "auto", "limited", "manual"])
        | dice.some(since=11, parallel_degree_limit=["io", "cpu", "auto", 0, 4], _smm_max_size=[512])
        | dice.some(since=11, parallel_min_time_threshold=["auto", 0, 1], _smm_px_max_size=[1, 2048])
        | dice.some(since=12, odds=0.1, parallel_degree_policy=["adaptive"])
        | dice.some(since=19, parallel_min_degree=[4])
        | dice.rare(sort_area_size=["1k"], db_file_multiblock_read_count=[1, 4096])
        | (dice.aside(parallel_min_degree=["cpu"]) if float(dice.release) > 18 else {})
        | dice.rare(since=7.3, hash_area_size=["1k"])
    )


def _parameters(dice):
    return (
        session_parameters(dice)
        | dice.some(db_block_size=["4k", "16k"], disk_asynch_io=[False], db_writer_processes=[2])
        | dice.some(filesystemio_options=["setall", "asynch", "directio", "none"], parallel_min_servers=[4])
        | dice.some(odds=0.85, parallel_max_servers=[0, 5, 12, 64, 64, 64])
        | dice.some(until=8, db_block_buffers=[1, 50, 2000], parallel_server_idle_time=[0], compatible=["7.1.3"])
        | dice.some(until=8, recovery_parallelism=[0, 4])
        | dice.some(until=7.2, parallel_default_scansize=[10, 5000], parallel_default_max_scans=[1, 8])
        | dice.some(since=7.3, db_block_lru_latches=[1, 8])
        | dice.some(since=11, pga_aggregate_target=[0, "10M", "1G"], sga_target=[0, "200M"])
        | dice.some(since=11, parallel_servers_target=[0, 4, 16], parallel_adaptive_multi_user=[True, False])
        | dice.some(since=11, odds=0.15, db_cache_size=[0, "8k", "4G"], memory_target=["250M"])
        | dice.rare(shared_pool_size=["1M", "50M"], cpu_count=[1, 24], processes=[1, 25])
        | dice.rare(parallel_execution_message_size=[100, "64k"], db_block_size=[512, "64k"])
        | dice.rare(since=11, parallel_threads_per_cpu=[1, 4])
        | ({} if dice.old else dice.aside(memory_max_target=["4G"], _pga_max_size=["1M", "8G"]))
        | dice.rare(since=12, pga_aggregate_limit=[0, "10M"])
    )
