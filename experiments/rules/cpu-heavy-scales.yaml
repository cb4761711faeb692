claim: Costly expressions and compression gain from parallelism even where the disks are slow.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: degree
then: smp-2012
setup:
  database.tablespaces.users.disks: 0..$disks/4-1
  database.tables.archive: {size: 1M, row_size: 160, compression: 4}
cases:
  a costly expression:
    statements.query.plan: [{scan: customers}, {filter: {cpu_time: 1000 s}}, aggregate]
  a compressed insert:
    statements.query.plan: [{scan: customers}, {insert: {table: archive, parallel: true, direct: true, unrecoverable: true}}]
points:
  serial: {dop: 1}
  DOP 4: {dop: 4}
tests:
  - says: DOP 4 at least halves the time on a quarter of the disks
    of: serial
    over: DOP 4
    at_least: 2
