claim: >-
  A downgraded statement has fewer work areas, so its buffered operations spill, and it can end up slower than a
  serial plan.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: plans
then: smp-2012
setup:
  dop: 8
  database.parameters.workarea_size_policy: auto
  database.parameters._smm_max_size: 102400
  database.tables.sales.size: 4G
  database.tables.customers.size: 64M
  statements.query.plan: [{scan: {table: sales, row_size: 20}}, {hash_join: {build: [{scan: {table: customers, row_size: 20}}]}}]
points:
  DOP 8: {}
  downgraded to 2: {database.parameters.parallel_max_servers: 4}
  serial: {dop: 1}
tests:
  - says: The downgraded join can lose to the serial plan
    of: downgraded to 2
    over: serial
    at_least: 1.05
  - says: Nothing spills at the full DOP
    measure: temp_written_bytes
    of: DOP 8
    at_most: 0
  - says: The downgraded join spills
    measure: temp_written_bytes
    of: downgraded to 2
    at_least: 1
