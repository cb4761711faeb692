claim: Parallel direct loaders want a disk each, and indexes are best built afterwards, in parallel.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {title: An overview of the Parallel Query Option}
group: utilities
setup:
  dop: 4
  database.tablespaces.users.striping: oracle
  database.tablespaces.users.disks: 0..3
  statements.query.plan: [{load: {table: sales, size: $memory, unrecoverable: true}}]
  database.tablespaces.users.redundancy: null    # one disk cannot be mirrored
points:
  one disk: {database.tablespaces.users.disks: [0]}
  a disk each: {}
  index kept up by one loader: {database.indexes.by_customer: {table: sales}, dop: 1}
  index built afterwards:
    database.indexes.by_customer: {table: sales}
    statements.build: {dop: 4, plan: [{scan: sales}, {create_index: {index: by_customer, unrecoverable: true}}]}
    workload.build: {statement: build, after: [main]}
tests:
  - says: Loaders that share a disk are slower
    of: one disk
    over: a disk each
    at_least: 1.05
  - says: Building the index afterwards is much quicker
    of: index kept up by one loader
    over: index built afterwards
    at_least: 1.5
