# One query takes 96 servers on a two-node cluster and later ones run serially, although a degree limit is set.
# A sort needs two sets of servers, and parallel_degree_limit binds only Auto DOP, not a table's default degree.
description: One sort takes the whole pool of a two-node cluster, despite a degree limit

hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 12, clock: 2.6 GHz}
  memory: 128G
  interconnect: 10gbe
  storage:
    array: {disks: 8, disk: pm893}

database:
  release: "12.2"
  parameters:                      # for each instance
    parallel_max_servers: 48
    parallel_degree_limit: 8
    pga_aggregate_target: 32G
  tables:
    sales: {size: 100G, rows: 800M, degree: default}     # 2 threads x 12 CPUs x 2 nodes = 48
    returns: {size: 20G, rows: 200M, degree: 4}

statements:
  ranking: {plan: [{scan: {table: sales, selectivity: 5%, row_size: 40}}, sort]}
  refunds: {plan: [{scan: returns}, aggregate]}

workload:
  first: {statement: ranking}
  later: {statement: refunds, sessions: 2, start: 2 s}

variants:
  resource-manager:                # its limit binds every kind of DOP
    database.consumer_groups.reports: {degree_limit: 8}
    workload.first.consumer_group: reports
