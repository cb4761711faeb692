# The night's jobs creep past the morning deadline.
#   pqsim forecast situations/morning-deadline --growth 3%/month
description: Three jobs that follow one another through the night, and must end by 06:00 as the data grows

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 128G
  storage:
    array:
      disks: 12
      disk: {capacity: 1.2 TB, rpm: 10000, average_seek: 4 ms, transfer_rate: 160 MB/s}
      controllers: 2
      controller: {bandwidth: 400 MB/s}

database:
  parameters: {pga_aggregate_target: 32G, parallel_max_servers: 64}
  tables:
    sales: {size: 3T, rows: 20G}
    stock: {size: 1T, rows: 8G}

statements:
  stock_levels: {dop: 8, plan: [{scan: stock}, {group_by: {groups: 50k}}]}
  sales_totals: {dop: 8, plan: [{scan: sales}, {group_by: {groups: 20k}}]}
  best_customers: {dop: 8, plan: [{scan: {table: sales, selectivity: 0.5%, row_size: 40}}, sort]}

workload:
  stock: {statement: stock_levels, start: "01:00"}
  totals: {statement: sales_totals, after: [stock]}
  morning_report: {statement: best_customers, after: [totals], deadline: "06:00"}

prices: {core: 23750, disk: 400, controller: 1500, memory_gib: 8}
