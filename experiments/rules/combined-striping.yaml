claim: Oracle striping over OS stripe sets may beat either kind alone.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
cases:
  a server for two disks: {dop: $disks/2}
  a server a disk: {dop: $disks}
  two servers a disk: {dop: $disks*2}
points:
  Oracle striping: {database.tablespaces.users.striping: oracle}
  OS striping: {database.tablespaces.users.striping: os}
  both: {database.tablespaces.users.striping: both}
tests:
  - says: Both together beat the better of the two
    of: [Oracle striping, OS striping]
    over: both
    at_least: 1.05
