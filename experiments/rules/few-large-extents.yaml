claim: A table that grows by many small extents pays for each in dictionary work.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 10}
group: storage
setup:
  database.tablespaces.copies: {storage: $scratch}
  statements.query.plan: [{scan: sales}, {create_table: {tablespace: copies, unrecoverable: true}}]
points:
  128k extents: {database.tablespaces.copies.next: 128k}
  500M extents: {database.tablespaces.copies.next: 500M}
tests:
  - says: Building the table is slower in small extents
    of: 128k extents
    over: 500M extents
    at_least: 1.05
