claim: >-
  In-memory parallel execution spares repeated scans their I/O, even for a table that fits only in a cluster's caches
  together.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: memory
then: cluster-2012
now: cluster-2025
setup: {database.tables.sales.size: $cache*$nodes*0.7, dop: $cpus*$nodes, workload.main.repeat: 5}
points:
  direct reads: {}
  in memory: {database.parameters.parallel_degree_policy: auto}
tests:
  - says: Five scans read the table about once
    measure: read_bytes
    of: in memory
    over: direct reads
    at_most: 0.3
