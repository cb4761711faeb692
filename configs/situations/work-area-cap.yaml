# Lifting a 100 MB cap on work areas cuts a join's time, though the PGA target had room all along.
# Under a target of 1G, one process may give one work area only 100 MB or so (_smm_max_size).
description: A hash join spills under the per-process cap while most of the PGA is free

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 16G
  storage:
    array: {disks: 8, disk: cheetah-15k5}
    scratch: {disks: 8, disk: cheetah-15k5}

database:
  release: "11.2"
  parameters: {pga_aggregate_target: 1000M}
  tablespaces:
    users: {storage: array}
    temp: {storage: scratch, temp: true}
  tables:
    sales: {size: 100G, rows: 200M}
    customers: {size: 400M, rows: 2M}

statements:
  revenue:
    plan:
      - scan: {table: sales, row_size: 250}
      - hash_join: {build: [{scan: customers}]}
      - aggregate

variants:
  lifted: {database.parameters._smm_max_size: 524288}    # in KB
