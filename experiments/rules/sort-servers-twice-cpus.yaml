claim: >-
  Sorts and joins often go on gaining until there are two query processes for each CPU, which is a DOP equal to the
  CPUs.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: degree
cases:
  a sort: {workload.main.statement: sort}
  a join: {workload.main.statement: join}
points:
  one process a CPU: {dop: $cpus/2}
  two processes a CPU: {dop: $cpus}
tests:
  - says: The second process on each CPU still gains
    of: one process a CPU
    over: two processes a CPU
    at_least: 1.05
