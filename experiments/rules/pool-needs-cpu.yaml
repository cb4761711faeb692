claim: A larger pool helps only while there is CPU to spare, and too many servers starve everyone else.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: pool
setup:
  workload.main.statement: compute
  dop: 4
  statements.chore: {dop: 1, plan: [{scan: codes}, {filter: {cpu_time: 2 s}}, aggregate]}
  workload.bystander: {statement: chore, repeat: 5, start: 10 s}
points:
  idle with a small pool: {database.parameters.parallel_max_servers: 2}
  idle with a large pool: {}
  busy with a small pool: {workload.main.sessions: $cpus, database.parameters.parallel_max_servers: 2}
  busy with a large pool: {workload.main.sessions: $cpus}
tests:
  - says: With CPU to spare, a larger pool gains
    of: idle with a small pool
    over: idle with a large pool
    at_least: 1.05
  - says: With no CPU to spare, a larger pool gains nothing
    of: busy with a small pool
    over: busy with a large pool
    at_most: 1.1
  - says: A larger pool slows a serial user
    measure: jobs.bystander.mean_s
    of: busy with a large pool
    over: busy with a small pool
    at_least: 1.5
