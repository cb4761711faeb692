# Scans turn slow while 248 of 256 servers are in use but idle.
# A client fetched the first rows of 31 queries and left their cursors open, and a cursor keeps its servers.
description: Open cursors hold 248 of 256 servers, and a report is downgraded

hardware:
  cpu: {cores: 32, clock: 2.6 GHz}
  memory: 256G
  storage:
    array: {disks: 8, disk: pm9a3}

database:
  release: "19"
  parameters: {parallel_max_servers: 256}
  tables:
    orders: {size: 100M, rows: 1M, degree: 8}
    sales: {size: 500G, rows: 5G, degree: 32}

statements:
  browse: {plan: [{scan: {table: orders, selectivity: 0.005%}}]}      # 50 rows
  total: {plan: [{scan: sales}, aggregate]}

workload:
  browsers: {statement: browse, sessions: 31, hold_cursor: 1 h}
  report: {statement: total, start: 5 min}

variants:
  closed: {workload.browsers.hold_cursor: 0}
