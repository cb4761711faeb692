claim: Queuing statements until their servers are free uses the machine better than downgrading them, adaptively or not.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: pool
then: smp-2012
setup: {workload.main: {statement: compute, sessions: 4}, database.parameters.parallel_max_servers: $cpus*2}
points:
  downgraded: {}
  adaptive: {database.parameters.parallel_adaptive_multi_user: true}
  queued: {statements.compute.queuing: true, database.parameters.parallel_servers_target: $cpus*2}
tests:
  - says: Queuing ends sooner than plain downgrades
    of: downgraded
    over: queued
    at_least: 1.05
  - says: Queuing ends sooner than adaptive downgrades
    of: adaptive
    over: queued
    at_least: 1.05
