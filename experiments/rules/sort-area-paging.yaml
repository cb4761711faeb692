claim: When the servers' sort areas together exceed free memory, paging ruins the response.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {title: An overview of the Parallel Query Option}
group: memory
setup:
  workload.main.statement: sort
  statements.sort.plan.0.scan.row_size: 160
  database.parameters.workarea_size_policy: manual
  database.parameters.pga_aggregate_limit: 0
points:
  a quarter of memory: {database.parameters.sort_area_size: $memory/4/$cpus}
  all of memory: {database.parameters.sort_area_size: $memory/$cpus}
tests:
  - says: The larger areas are much slower
    of: all of memory
    over: a quarter of memory
    at_least: 1.5
