claim: Direct reads spare the cache's latches and the OLTP users who share it, and a cache under 10 MB is a bottleneck.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
gone: parallel scans of large tables through the buffer cache
setup:
  database.tables.customers.size: 32M
  statements.lookup.plan.0.index_lookup.table: customers
  workload.oltp: {statement: lookup, sessions: 4, think_time: 200 ms}
points:
  through the cache: {database.parameters.compatible: 7.1.0}
  direct: {}
  direct with a 5M cache: {database.parameters.db_block_buffers: 640}
tests:
  - says: The latches are busier without direct reads
    measure: latch_utilization
    of: through the cache
    over: direct
    at_least: 1.5
  - says: OLTP is slower without them
    measure: jobs.oltp.mean_s
    of: through the cache
    over: direct
    at_least: 1.05
  - says: OLTP is much slower with a small cache
    measure: jobs.oltp.mean_s
    of: direct with a 5M cache
    over: direct
    at_least: 1.5
