claim: The real speed-up is less than the 0.9 x DOP that the optimizer counts on.
sources:
  - {author: Randolf Geist, title: "Understanding Parallel Execution, Part 2"}
group: degree
then: smp-2012
cases:
  a scan: {}
  a join: {workload.main.statement: join}
points:
  serial: {dop: 1}
  DOP 8: {dop: 8}
tests:
  - says: DOP 8 falls short of 7.2 times
    of: serial
    over: DOP 8
    at_most: 7.2
