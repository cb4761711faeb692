# A refresh waits on PX Deq Credit: send blkd.
# Parallel DML is not enabled, so eight servers select and the coordinator inserts every row by itself.
description: A parallel select feeds a serial insert

hardware:
  cpu: {cores: 16, clock: 2.6 GHz}
  memory: 64G
  storage:
    array: {disks: 4, disk: pm9a3}

database:
  release: "19"
  parameters: {sga_target: 24G}
  tables:
    staging: {size: 20G, rows: 200M}
    summary: {size: 10G, rows: 100M}

statements:
  refresh:
    dop: 8
    plan:
      - scan: {table: staging, selectivity: 50%}
      - insert: {table: summary, parallel: false}  # as Oracle has it by default

variants:
  parallel-dml: {statements.refresh.plan.1.insert.parallel: true}
