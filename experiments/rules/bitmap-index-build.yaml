claim: On a column with few values, a bitmap index is much quicker to build than a B-tree, and much smaller.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 15}
group: utilities
setup:
  database.indexes.by_flag: {table: sales, key_size: 3, distinct_keys: 2}
  statements.query.plan: [{scan: sales}, {create_index: {index: by_flag, unrecoverable: true}}]
points:
  B-tree: {}
  bitmap: {database.indexes.by_flag.kind: bitmap}
tests:
  - says: The bitmap is much quicker to build
    of: B-tree
    over: bitmap
    at_least: 1.5
  - says: The bitmap is much smaller
    measure: written_bytes
    of: B-tree
    over: bitmap
    at_least: 1.5
