claim: >-
  Before 7.2, small temp extents make a parallel sort queue for the ST lock as if it were serial. Extents of 100 MB or
  a TEMPORARY tablespace cure that, and a multiple of the sort area adds little.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: "6, 7"}
group: storage
gone: temp extents that the dictionary hands out
setup:
  database.release: "7.1"
  workload.main.statement: sort
  database.parameters.sort_area_size: 2M
  database.tablespaces.temp.extents: dictionary
  database.tablespaces.temp.next: 40k
  database.parameters.hash_area_size: null       # a user may have set it, and it came with 7.3
  database.parameters.sort_direct_writes: null   # and this with 7.2
points:
  40k extents: {}
  100M extents: {database.tablespaces.temp.next: 100M}
  101M extents: {database.tablespaces.temp.next: 101M}
  40k in 7.3: {database.release: "7.3"}
  40k TEMPORARY in 7.3: {database.release: "7.3", database.tablespaces.temp.extents: temporary}
tests:
  - says: With small extents parallel is hardly quicker than serial
    measure: speedup
    of: 40k extents
    at_most: 1.5
  - says: Large extents cure the slow sort
    of: 40k extents
    over: 100M extents
    at_least: 1.05
  - says: A TEMPORARY tablespace cures the slow sort
    of: 40k in 7.3
    over: 40k TEMPORARY in 7.3
    at_least: 1.05
  - says: A multiple of the sort area gains little
    of: 101M extents
    over: 100M extents
    at_most: 1.1
