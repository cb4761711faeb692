claim: An index that is built in parallel should be striped over as many disks as its table.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 4}
group: storage
setup:
  database.tablespaces.users.disks: 0..$disks/2-1
  database.tablespaces.keys: {storage: $data}
  database.indexes.by_customer: {table: sales, key_size: 30, tablespace: keys}
  statements.query.plan: [{scan: sales}, {create_index: {index: by_customer, unrecoverable: true}}]
points:
  one disk: {database.tablespaces.keys.disks: [0]}
  as many: {database.tablespaces.keys.disks: 0..$disks-1}
  twice as many: {}
tests:
  - says: One disk is slower
    of: one disk
    over: as many
    at_least: 1.05
  - says: More disks than the table's gain nothing
    of: as many
    over: twice as many
    at_most: 1.1
