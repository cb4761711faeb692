claim: A plain scan is quickest with one server for each disk under the table.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: degree
cases:
  Oracle striping: {database.tablespaces.users.striping: oracle}
  OS striping: {database.tablespaces.users.striping: os}
points:
  half as many: {dop: $disks/2}
  one a disk: {dop: $disks}
  two a disk: {dop: $disks*2}
  four a disk: {dop: $disks*4}
tests:
  - says: No other DOP is quicker
    of: one a disk
    over: [half as many, two a disk, four a disk]
    at_most: 1.1
