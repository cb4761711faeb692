claim: A sort area of 1 to 2 MB is best, unless a larger one can hold the whole sort.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
setup: {workload.main.statement: sort, database.parameters.workarea_size_policy: manual}
points:
  256k: {database.parameters.sort_area_size: 256k}
  1M: {database.parameters.sort_area_size: 1M}
  2M: {database.parameters.sort_area_size: 2M}
  16M: {database.parameters.sort_area_size: 16M}
  the whole sort: {database.parameters.sort_area_size: $memory/2/$cpus}
tests:
  - says: No other area that spills is quicker
    of: [1M, 2M]
    over: [256k, 16M]
    at_most: 1.1
  - says: Holding the whole sort is quicker
    of: [1M, 2M]
    over: the whole sort
    at_least: 1.05
