description: A statement for each kind of operation, and a variant for each kind of load
hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 8, threads_per_core: 2, clock: 2.6 GHz}
  memory: 128G
  storage:
    array:
      disks: 24
      disk: {capacity: 900 GB, rpm: 10000, average_seek: 4 ms, transfer_rate: 150 MB/s}
      controllers: 4
      controller: {bandwidth: 800 MB/s}
database:
  parameters: {sga_target: 16G, pga_aggregate_target: 8G}
  tablespaces:
    users: {striping: asm}
    temp: {striping: asm, temp: true}
  tables:
    sales: {size: 100G, rows: 800M, partitions: 24}
    customers: {size: 4G, rows: 30M}
  indexes:
    customers_pk: {table: customers}
    sales_day: {table: sales, key_size: 7}
statements:
  scan: {dop: 8, plan: [{scan: sales}, aggregate]}
  partition granules: {dop: 8, plan: [{scan: {table: sales, granules: partition}}, aggregate]}
  group by: {dop: 8, plan: [{scan: sales}, {group_by: {groups: 1M}}]}
  sort: {dop: 8, plan: [{scan: sales}, sort]}
  skewed hash join:
    dop: 8
    plan: [{scan: sales}, {hash_join: {build: [{scan: customers}], skew: {zipf: 1}}}, aggregate]
  merge join: {dop: 8, plan: [{scan: sales}, {merge_join: {build: [{scan: customers}]}}, aggregate]}
  nested loops: {dop: 8, plan: [{scan: {table: sales, selectivity: 1%}}, {nested_loops: customers_pk}, aggregate]}
  index build: {dop: 8, plan: [{scan: sales}, {create_index: sales_day}]}
  create table: {dop: 8, plan: [{scan: {table: sales, selectivity: 20%}}, create_table]}
  delete: {dop: 8, plan: [{scan: {table: sales, selectivity: 5%}}, {delete: {table: sales, parallel: true}}]}
  load: {dop: 8, plan: [{load: {table: sales, size: 20G}}]}
  recovery: {dop: 8, plan: [{recover: {redo: 5G}}]}
  lookup: {plan: [{index_lookup: {index: customers_pk, rows: 3}}]}
workload:
  main: {statement: scan}
variants:
  scan beside OLTP: {workload.oltp: {statement: lookup, arrivals: 200/s}}
  scan beside background load: {workload.other: {background: {cpu: 30%, iops: 1000}}}
  statement queuing:
    workload.main.sessions: 12
    database.parameters: {parallel_degree_policy: auto, parallel_servers_target: 16}
