claim: >-
  A hash join is much quicker than sort-merge when one input is far smaller, and gains from more memory until the
  machine pages.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
setup:
  workload.main.statement: join
  database.parameters.workarea_size_policy: manual
  database.parameters.pga_aggregate_limit: 0
  database.parameters.sort_area_size: $memory/64/$cpus
  database.parameters.hash_area_size: $memory/64/$cpus
points:
  sort-merge: {database.parameters.hash_join_enabled: false}
  hash: {}
  large build in a small area: {statements.join.plan.1.hash_join.build: &large [{scan: sales}]}
  large build in a large area:
    statements.join.plan.1.hash_join.build: *large
    database.parameters.hash_area_size: $memory/3/$cpus
  large build in all of memory:
    statements.join.plan.1.hash_join.build: *large
    database.parameters.hash_area_size: $memory/$cpus
tests:
  - says: The hash join is much quicker
    of: sort-merge
    over: hash
    at_least: 1.5
  - says: A larger area gains
    of: large build in a small area
    over: large build in a large area
    at_least: 1.05
  - says: Too large an area loses
    of: large build in all of memory
    over: large build in a large area
    at_least: 1.05
