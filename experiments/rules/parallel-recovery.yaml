claim: >-
  Parallel recovery gains most with many disks and without asynchronous I/O, and its default degree is twice the
  datafiles.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: utilities
setup:
  dop: default
  database.tablespaces.users.striping: oracle
  database.parameters.disk_asynch_io: false
  statements.query.plan: [{recover: {redo: $memory/64}}]
  database.tablespaces.users.redundancy: null    # one disk cannot be mirrored
points:
  one disk: {database.tablespaces.users.disks: [0]}
  all disks: {}
  asynchronous I/O: {database.parameters.disk_asynch_io: true}
  two servers a file: {dop: $disks*2}
tests:
  - says: More disks give a greater speed-up
    measure: speedup
    of: all disks
    over: one disk
    at_least: 1.05
  - says: Asynchronous I/O gives a smaller one
    measure: speedup
    of: all disks
    over: asynchronous I/O
    at_least: 1.05
  - says: The default is two servers a file
    measure: max_dop
    of: all disks
    over: two servers a file
    at_least: 1
    at_most: 1
