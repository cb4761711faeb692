description: A day of 5,000 parallel statements in twelve jobs, on a cluster with spinning disks, with OLTP beside them
hardware:
  architecture: cluster
  nodes: 4
  cpu: {cores: 16, threads_per_core: 2, clock: 2.6 GHz}
  memory: 128G
  storage:
    array:
      disks: 96
      disk: {capacity: 900 GB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 180 MB/s}
      controllers: 8
      controller: {bandwidth: 1600 MB/s}
database:
  parameters: {sga_target: 32G, pga_aggregate_target: 8G, parallel_max_servers: 128}
  tablespaces:
    users: {striping: asm, stripe_size: 4M}
    temp: {striping: asm, temp: true}
  tables:
    sales: {size: 300G, rows: 2G}
    this_week: {size: 8G, rows: 60M}
    customers: {size: 2G, rows: 15M}
    orders: {size: 200G, rows: 1G}
statements:
  total: {dop: 8, plan: [{scan: this_week}, aggregate]}
  by_region: {dop: 16, plan: [{scan: this_week}, {hash_join: {build: [{scan: customers}]}}, {group_by: {groups: 50}}]}
  ranking: {dop: 8, plan: [{scan: {table: this_week, selectivity: 30%}}, {group_by: {groups: 1M}}, sort]}
  history: {dop: 32, plan: [{scan: {table: sales, selectivity: 10%}}, {group_by: {groups: 100k}}]}
  extract: {dop: 16, plan: [{scan: {table: sales, selectivity: 5%}}, sort, create_table]}
  order: {plan: [{index_lookup: {table: orders, rows: 4}}]}
workload:
  dashboards: {statement: total, arrivals: 1500/d, duration: 24 h}
  alerts: {statement: total, sessions: 2, think_time: 4 min, duration: 24 h}
  east: {statement: by_region, arrivals: 50/h, window: 06:00-16:00}
  west: {statement: by_region, arrivals: 50/h, window: 10:00-20:00}
  analysts: {mix: {ranking: 3, by_region: 2, total: 5}, sessions: 20, think_time: 15 min, window: 08:00-18:00}
  finance: {statement: ranking, arrivals: 10/h, window: 09:00-17:00}
  planning: {statement: ranking, arrivals: 400/d, duration: 24 h}
  audit: {statement: history, arrivals: 2/h, duration: 24 h}
  warm_up: {statement: total, sessions: 4, repeat: 80, start: 5 h}
  extracts: {statement: extract, repeat: 20, start: 1 h}
  rollups: {statement: by_region, sessions: 2, repeat: 45, after: [extracts]}
  close: {statement: history, repeat: 10, start: 22 h}
  oltp: {statement: order, sessions: 200, think_time: 1 s, duration: 24 h}
