description: A day of 5,000 mixed parallel statements, with OLTP beside them
hardware:
  cpu: {cores: 32, clock: 2.6 GHz}
  memory: 256G
  storage:
    flash:
      disks: 8
      disk: {capacity: 3.84 TB, latency: 90 us, iops: 400k, transfer_rate: 2 GB/s}
database:
  parameters: {sga_target: 64G, pga_aggregate_target: 48G, parallel_degree_policy: auto, parallel_servers_target: 96}
  tablespaces:
    users: {striping: asm}
    temp: {striping: asm, temp: true}
  tables:
    sales: {size: 400G, rows: 3G}
    this_month: {size: 20G, rows: 150M}
    customers: {size: 4G, rows: 30M}
statements:
  history: {dop: 16, plan: [{scan: sales}, {group_by: {groups: 5000}}]}
  by_customer:
    dop: 8
    plan: [{scan: {table: this_month, row_size: 40}}, {hash_join: {build: [{scan: customers}]}}, aggregate]
  latest: {dop: 4, plan: [{scan: {table: this_month, selectivity: 1%}}, sort]}
  order: {plan: [{index_lookup: {table: sales, rows: 5}}]}
workload:
  reports: {mix: {history: 1, by_customer: 4, latest: 5}, arrivals: 5000/d, duration: 24 h}
  oltp: {statement: order, arrivals: 500/s, duration: 24 h}
