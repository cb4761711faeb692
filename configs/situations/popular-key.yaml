# A join gains fourfold in parallel on even keys, and little on skewed ones.
# Hash distribution sends every row of the popular key to one server.
description: One server gets the popular key of a hash join

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  storage:
    array: {disks: 4, disk: pm9a3}

database:
  release: "19"
  tables:
    clicks: {size: 2G, rows: 20M}
    pages: {size: 10M, rows: 100k}

statements:
  visits:
    dop: 4
    plan:
      - scan: {table: clicks, row_size: 20}
      - hash_join: {build: [{scan: pages}], skew: {hot_key_share: 70%}, cpu_time: 55 s}   # a costly join predicate
      - aggregate

variants:
  serial: {dop: 1}
  even-keys: {statements.visits.plan.1.hash_join.skew: null}
  broadcast: {statements.visits.plan.1.hash_join.distribution: broadcast}    # probe rows stay where they were read
