claim: The pool should hold users x DOP x 2 servers. With 20, the fifth plain scan at DOP 5 runs serially.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {title: An overview of the Parallel Query Option}
group: pool
setup: {dop: 5, workload.main.sessions: 5, database.tables.sales.size: 64M}
points:
  scans with 20: {database.parameters.parallel_max_servers: 20}
  sorts with 40: {database.parameters.parallel_max_servers: 40, workload.main.statement: sort}
  sorts with 50: {database.parameters.parallel_max_servers: 50, workload.main.statement: sort}
tests:
  - says: One scan of the five is downgraded
    measure: downgraded
    of: scans with 20
    at_least: 1
    at_most: 1
  - says: The downgraded scan runs serially
    measure: min_dop
    of: scans with 20
    at_most: 1
  - says: 40 servers are too few for five sorts
    measure: downgraded
    of: sorts with 40
    at_least: 1
  - says: 50 are enough
    measure: downgraded
    of: sorts with 50
    at_most: 0
