claim: Parallel statements on the same objects are all done sooner if they take turns.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: degree
setup: {database.tablespaces.users.striping: oracle}
cases:
  scans: {dop: $disks}
  sorts: {workload.main.statement: sort}
points:
  three at once: {workload.main.sessions: 3}
  three in turn: {workload.main.repeat: 3}
tests:
  - says: The last ends sooner if they take turns
    of: three at once
    over: three in turn
    at_least: 1.05
