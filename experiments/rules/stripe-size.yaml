claim: For scans the stripe should be the multiblock read or a multiple of it, while OLTP does better with a small one.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 9}
group: storage
setup: {database.tablespaces.users.striping: os}
points:
  scan on 8k: {database.tablespaces.users.stripe_size: 8k}
  scan on one read: {database.tablespaces.users.stripe_size: $read}
  scan on four reads: {database.tablespaces.users.stripe_size: $read*4}
  OLTP on 8k:
    database.tablespaces.users.stripe_size: 8k
    workload.main: &oltp {statement: lookup, sessions: 8, repeat: 100}
  OLTP on one read: {database.tablespaces.users.stripe_size: $read, workload.main: *oltp}
tests:
  - says: A scan is slower on a stripe smaller than its reads
    of: scan on 8k
    over: [scan on one read, scan on four reads]
    at_least: 1.05
  - says: OLTP is quicker on the small stripe
    of: OLTP on one read
    over: OLTP on 8k
    at_least: 1.05
