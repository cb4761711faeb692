claim: Oracle striping is better for parallel work alone, and OS striping where OLTP uses the table too.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 1}
group: storage
setup:
  dop: $disks
  # The article's OLTP users enter and read the current year's rows.
  statements.lookup.plan.0.index_lookup.latest: 12%
points:
  Oracle striping: {database.tablespaces.users.striping: oracle}
  OS striping: {database.tablespaces.users.striping: os}
  Oracle striping with OLTP:
    database.tablespaces.users.striping: oracle
    workload.oltp: &oltp {statement: lookup, sessions: 4, think_time: 200 ms}
  OS striping with OLTP: {database.tablespaces.users.striping: os, workload.oltp: *oltp}
tests:
  - says: Alone, a scan is quicker under Oracle striping
    of: OS striping
    over: Oracle striping
    at_least: 1.05
  - says: OLTP is quicker under OS striping
    measure: jobs.oltp.mean_s
    of: Oracle striping with OLTP
    over: OS striping with OLTP
    at_least: 1.05
