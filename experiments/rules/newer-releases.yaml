claim: Parallel work is up to five times as quick in 7.2 as in 7.1, and quicker again in 7.3.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: utilities
gone: the limits of Oracle 7.1 and 7.2
note: An index build stands for the work that gained most, and twice as quick counts as agreement.
setup:
  database.tablespaces.temp.next: 100M
  database.tablespaces.users.next: 100M
  database.indexes.by_name: {table: sales, key_size: 30}
  statements.query.plan: [{scan: sales}, {create_index: {index: by_name, unrecoverable: true}}]
  database.parameters.sort_direct_writes: true
  database.parameters.hash_area_size: null       # a user may have set it, and it came with 7.3
points:
  Oracle 7.1:
    database.release: "7.1"
    database.parameters.sort_direct_writes: null
    statements.query.plan.1.create_index.unrecoverable: false
  Oracle 7.2: {database.release: "7.2"}
  Oracle 7.3: {database.release: "7.3"}
tests:
  - says: 7.2 is at least twice as quick as 7.1
    of: Oracle 7.1
    over: Oracle 7.2
    at_least: 2
  - says: 7.3 is quicker again
    of: Oracle 7.2
    over: Oracle 7.3
    at_least: 1.05
