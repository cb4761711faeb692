claim: A degree limit by CPU or by I/O, or a cap in Resource Manager, keeps Auto DOP to what the machine can use.
sources:
  - {author: Tomasz, title: A note on Auto DOP in Oracle 11g}
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: pool
then: smp-2012
setup: {dop: auto, database.tables.sales.size: $memory*4, database.parameters.parallel_degree_limit: $cpus*8}
points:
  8 a CPU: {}
  CPU limit: {database.parameters.parallel_degree_limit: cpu}
  I/O limit: {database.parameters.parallel_degree_limit: io}
  Resource Manager: {database.consumer_groups.capped: {degree_limit: $cpus*2}, workload.main.consumer_group: capped}
tests:
  - says: The CPU limit costs no time
    of: CPU limit
    over: 8 a CPU
    at_most: 1.1
  - says: The I/O limit costs no time
    of: I/O limit
    over: 8 a CPU
    at_most: 1.1
  - says: The cap costs no time
    of: Resource Manager
    over: 8 a CPU
    at_most: 1.1
  - says: The CPU limit halves the DOP or more
    measure: max_dop
    of: CPU limit
    over: 8 a CPU
    at_most: 0.5
  - says: The I/O limit halves the DOP or more
    measure: max_dop
    of: I/O limit
    over: 8 a CPU
    at_most: 0.5
  - says: The cap halves the DOP or more
    measure: max_dop
    of: Resource Manager
    over: 8 a CPU
    at_most: 0.5
