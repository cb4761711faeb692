claim: Where each server takes a whole partition, uneven partitions leave most of them idle.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: plans
then: smp-2012
setup:
  dop: 8
  statements.query.plan: [{scan: {table: sales, granules: partition}}, {filter: {cpu_time: 1000 s}}, aggregate]
points:
  even partitions: {database.tables.sales.partitions: 8}
  uneven partitions: {database.tables.sales.partitions: &uneven [1, 1, 1, 1, 1, 1, 1, 7]}
  uneven by blocks: {database.tables.sales.partitions: *uneven, statements.query.plan.0.scan.granules: block}
tests:
  - says: Uneven partitions are much slower
    of: uneven partitions
    over: even partitions
    at_least: 1.5
  - says: Block granules do not mind them
    of: uneven by blocks
    over: even partitions
    at_most: 1.1
