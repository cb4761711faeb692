claim: >-
  Table lookups for each row of a parallel scan become the bottleneck, and an index with all the columns removes it.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
setup:
  database.indexes.by_customer: {table: sales}
  statements.query.plan: [{scan: customers}, {nested_loops: by_customer}, aggregate]
points:
  scan alone: {statements.query.plan.1: null}
  table lookups: {}
  covering index: {statements.query.plan.1.nested_loops.covering: true}
tests:
  - says: The lookups take longer than the scan
    of: table lookups
    over: scan alone
    at_least: 2
  - says: A covering index is much quicker
    of: table lookups
    over: covering index
    at_least: 1.5
