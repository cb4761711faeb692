# A join is slower on two nodes than on one.
# Hash distribution sends half of all rows to the other node, over a gigabit link.
description: A gigabit interconnect makes two nodes slower than one

hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 16, clock: 2.6 GHz}
  memory: 128G
  interconnect: 1gbe
  storage:
    array: {disks: 8, disk: pm893}

database:
  release: "19"
  parameters: {pga_aggregate_target: 32G}
  tables:
    sales: {size: 100G, rows: 250M}
    customers: {size: 2G, rows: 20M}

statements:
  revenue:
    dop: 16
    plan:
      - scan: {table: sales, row_size: 240}
      - hash_join: {build: [{scan: customers}]}
      - aggregate

variants:
  one-node: {database.parameters.parallel_force_local: true}
  faster-link: {hardware.interconnect: 25gbe}
