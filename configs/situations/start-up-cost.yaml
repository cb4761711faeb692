# A small monitoring query runs at DOP 1,700 and burns CPU by the hour.
# Every server must be enlisted and must parse the statement, however little there is to read.
description: A tiny query at DOP 1,700 spends nearly all its CPU on start-up

hardware:
  cpu: {cores: 96, threads_per_core: 2, clock: 2.6 GHz}
  memory: 1T
  storage:
    array: {disks: 8, disk: pm9a3}

database:
  release: "19"
  parameters: {parallel_max_servers: 3600, parallel_min_servers: 1700}
  tables:
    heartbeats: {size: 16M, rows: 100k}

statements:
  health: {dop: 1700, plan: [{scan: heartbeats}, aggregate]}

workload:
  monitor: {statement: health, repeat: 3}

variants:
  serial: {dop: 1}
