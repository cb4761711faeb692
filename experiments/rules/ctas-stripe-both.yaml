claim: CREATE TABLE AS SELECT needs both the old table and the new one striped.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 5}
group: storage
setup:
  database.tablespaces.copies: {storage: $scratch}
  statements.query.plan: [{scan: sales}, {create_table: {tablespace: copies, unrecoverable: true}}]
points:
  only the source: {database.tablespaces.copies.striping: none}
  only the target: {database.tablespaces.users.striping: none}
  both: {}
tests:
  - says: An unstriped target is slower
    of: only the source
    over: both
    at_least: 1.05
  - says: An unstriped source is slower
    of: only the target
    over: both
    at_least: 1.05
