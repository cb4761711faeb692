claim: Starting servers weighs most on small work, and a statement of under about 10 s is not worth running in parallel.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: degree
setup:
  workload.main.statement: compute
  database.tables.samples.size: $block*$cpus*4
  database.parameters.db_file_multiblock_read_count: 1     # or so small a table would be a single granule
cases:
  1 ms of work: {statements.compute.plan.1.filter.cpu_time: 1 ms}
  30 ms of work: {statements.compute.plan.1.filter.cpu_time: 30 ms}
  1 s of work: {statements.compute.plan.1.filter.cpu_time: 1 s}
  8 s of work: {statements.compute.plan.1.filter.cpu_time: 8 s}
points:
  serial: {dop: 1}
  parallel: {}
tests:
  - says: Parallel gains nothing
    of: serial
    over: parallel
    at_most: 1.1
