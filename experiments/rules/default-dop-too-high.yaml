claim: >-
  Far less than the default DOP of twice the CPUs does as well with fewer resources, most of all with several users.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
group: degree
then: smp-2012
setup: {workload.main.statement: join, database.parameters.parallel_threads_per_cpu: 2}
cases:
  one user: {}
  three users: {workload.main.sessions: 3}
points:
  default DOP: {dop: default}
  half the CPUs: {dop: $cpus/2}
tests:
  - says: The low DOP is about as quick
    of: half the CPUs
    over: default DOP
    at_most: 1.1
  - says: The low DOP uses no more CPU time
    measure: cpu_s
    of: half the CPUs
    over: default DOP
    at_most: 1
