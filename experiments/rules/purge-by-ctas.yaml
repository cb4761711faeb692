claim: >-
  To purge a table, copying the rows to keep, UNRECOVERABLE, is far quicker than deleting the rest, and it lowers the
  high-water mark. Dropping a partition is easier still.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: utilities
note: Dropping a partition moves no data, so it is not simulated. The sizes after each purge are given, not simulated.
points:
  delete half: {statements.query.plan: [{scan: {table: sales, selectivity: 50%}}, {delete: sales}]}
  copy half: {statements.query.plan: [{scan: {table: sales, selectivity: 50%}}, {create_table: {unrecoverable: true}}]}
  scan after deleting: {database.tables.sales.rows: $memory/160/2}
  scan after copying: {database.tables.sales.size: $memory/2}
tests:
  - says: Copying is much quicker
    of: delete half
    over: copy half
    at_least: 1.5
  - says: Later scans are quicker too
    of: scan after deleting
    over: scan after copying
    at_least: 1.05
