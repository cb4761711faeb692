claim: A program that leaves its cursor open keeps its servers, and others go without.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: pool
setup:
  database.parameters.parallel_max_servers: $cpus
  workload.main: {statement: compute, start: 10 min}
  workload.program: {statement: compute}
points:
  held: {workload.program.hold_cursor: 1 h}
  released: {}
tests:
  - says: The next statement is much slower
    measure: jobs.main.mean_s
    of: held
    over: released
    at_least: 1.5
