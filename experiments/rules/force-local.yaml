claim: Keeping a statement's servers on one node ends its interconnect traffic, and gives up the other nodes' CPUs.
sources:
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: pool
note: The effects are inferred; the article says only what the parameter does.
then: cluster-2012
now: cluster-2025
setup: {workload.main.statement: join, statements.join.plan.1.hash_join.cpu_time: 1000 s, dop: $cpus*$nodes}
points:
  all nodes: {}
  one node: {database.parameters.parallel_force_local: true}
tests:
  - says: A join that needs CPU is slower on one node
    of: one node
    over: all nodes
    at_least: 1.05
  - says: Next to nothing crosses the interconnect
    measure: interconnect_bytes
    of: one node
    over: all nodes
    at_most: 0.01
