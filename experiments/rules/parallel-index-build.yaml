claim: >-
  The larger the table, the more an index build gains from parallelism. UNRECOVERABLE and rebuilding from the old
  index gain more, and a constraint should be enabled only once its index is built.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 14}
group: utilities
note: A constraint that builds its own index stands as a serial build.
setup:
  database.indexes.by_customer: {table: sales}
  statements.query.plan: [{scan: sales}, {create_index: by_customer}]
points:
  small table: {database.tables.sales.size: 1M}
  large table: {}
  unrecoverable: {statements.query.plan.1.create_index.unrecoverable: true}
  rebuild: {statements.query.plan.0: {scan: {index: by_customer}}}
  by a constraint: {dop: 1}
tests:
  - says: UNRECOVERABLE is quicker
    of: large table
    over: unrecoverable
    at_least: 1.05
  - says: A rebuild is quicker
    of: large table
    over: rebuild
    at_least: 1.05
  - says: Leaving it to the constraint is slower
    of: by a constraint
    over: large table
    at_least: 1.05
  - says: The large table has the greater speed-up
    measure: speedup
    of: large table
    over: small table
    at_least: 1.05
