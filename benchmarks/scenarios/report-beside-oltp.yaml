description: A report with a deadline, beside OLTP on the same spinning disks
hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  storage:
    array:
      disks: 12
      disk: {capacity: 900 GB, rpm: 10000, average_seek: 4 ms, transfer_rate: 160 MB/s}
      controllers: 2
      controller: {bandwidth: 800 MB/s}
database:
  parameters: {sga_target: 12G, pga_aggregate_target: 8G}
  tables:
    sales: {size: 120G, rows: 900M}
    customers: {size: 3G, rows: 20M}
statements:
  revenue: {dop: 8, plan: [{scan: {table: sales, selectivity: 20%, row_size: 40}}, {hash_join: {build: [{scan: customers}]}}, {group_by: {groups: 2000}}]}
  order: {plan: [{index_lookup: {table: sales, rows: 4}}]}
workload:
  report: {statement: revenue, deadline: 8 min}
  oltp: {statement: order, arrivals: 40/s, target: {p95: 900 ms}}
prices: {core: 5000, disk: 400, controller: 1500, memory_gib: 8}
