# A join fits in memory serially but spills at DOP 2.
# Servers that receive probe rows cannot send results at the same time, so HASH JOIN BUFFERED keeps those rows.
description: A hash join that fits serially spills in parallel

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  storage:
    array: {disks: 4, disk: pm893}
    scratch: {disk: cheetah-15k5}

database:
  release: "19"
  parameters: {pga_aggregate_target: 2G}
  tablespaces:
    users: {storage: array}
    temp: {storage: scratch, temp: true}
  tables:
    order_lines: {size: 10G, rows: 50M}
    products: {size: 20M, rows: 200k}

statements:
  extract:
    dop: 2
    plan:
      - scan: order_lines
      - hash_join: {build: [{scan: products}], row_size: 220}

variants:
  serial: {dop: 1}
  broadcast: {statements.extract.plan.1.hash_join.distribution: broadcast}   # the joiners scan, and receive nothing
