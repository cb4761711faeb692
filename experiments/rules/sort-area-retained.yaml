claim: >-
  For parallel sorts the retained size should equal the sort area, but with many OLTP users a small one saves memory
  that matters.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
setup:
  database.parameters.workarea_size_policy: manual
  database.parameters.sort_area_size: 2M
  database.tables.sales.size: $cpus*1500000
  statements.query.plan: [{scan: sales}, sort, aggregate]
  statements.listing: {dop: 1, plan: [{scan: codes}, sort]}
points:
  parallel with 64k: {database.parameters.sort_area_retained_size: 64k}
  parallel with 2M: {database.parameters.sort_area_retained_size: 2M}
  50 users with 64k:
    database.parameters.sort_area_retained_size: 64k
    workload.main: &users {statement: listing, sessions: 50, think_time: 1 min, repeat: 3}
  50 users with 2M: {database.parameters.sort_area_retained_size: 2M, workload.main: *users}
tests:
  - says: A small retained size slows a parallel sort
    of: parallel with 64k
    over: parallel with 2M
    at_least: 1.05
  - says: A large one costs memory in every session
    measure: peak_memory_bytes
    of: 50 users with 2M
    over: 50 users with 64k
    at_least: 1.05
