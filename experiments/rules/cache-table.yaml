claim: >-
  Caching a table that is scanned again and again is another way to speed it up. Under a join it may disappoint, and
  the memory does more as hash area.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 13}
group: memory
setup:
  dop: 1
  workload.main.repeat: 5
  database.parameters.db_block_buffers: $memory/8/$block
  database.parameters.workarea_size_policy: manual
  database.parameters.hash_area_size: $memory/512
  statements.query.plan: [{scan: customers}, aggregate]
  statements.chase: {plan: [{scan: {table: customers, selectivity: 5%}}, {nested_loops: {table: sales}}, aggregate]}
points:
  scan: {}
  cached scan: {database.tables.customers.cache: true}
  lookups: {workload.main.statement: chase}
  cached with lookups: {workload.main.statement: chase, database.tables.customers.cache: true}
  cached with hash join: {workload.main.statement: join, database.tables.customers.cache: true}
  larger hash area: {workload.main.statement: join, database.parameters.hash_area_size: $memory/16}
tests:
  - says: Caching speeds up repeated scans
    of: scan
    over: cached scan
    at_least: 1.05
  - says: Caching gains little when rows are joined by lookups
    of: lookups
    over: cached with lookups
    at_most: 1.1
  - says: The memory does more as hash area
    of: cached with hash join
    over: larger hash area
    at_least: 1.05
