claim: NOT IN is quicker as a parallel hash anti-join than as a serial filter.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
setup:
  database.tables.sales.size: 16M
  statements.query.plan: [{scan: sales}, {not_in: codes}, aggregate]
points:
  filter: {database.parameters.always_anti_join: nested_loops}
  anti-join: {database.parameters.always_anti_join: hash}
tests:
  - says: The anti-join is much quicker
    of: filter
    over: anti-join
    at_least: 1.5
