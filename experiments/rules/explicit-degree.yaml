claim: >-
  A degree that you choose beats the one that 7.2 estimates from a table's size, and 7.3's default is better than that
  estimate.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: degree
gone: a default DOP from PARALLEL_DEFAULT_SCANSIZE
note: The estimate runs to hundreds, so it is capped at 64.
setup:
  database.release: "7.2"
  database.tablespaces.users.striping: oracle
  database.parameters.parallel_default_max_scans: 64
  database.parameters.hash_area_size: null       # a user may have set it, and it came with 7.3
points:
  estimate in 7.2: {dop: default}
  one a disk in 7.2: {dop: $disks}
  one a CPU in 7.2: {dop: $cpus}
  default in 7.3: {database.release: "7.3", dop: default}
  DOP 64 in 7.3: {database.release: "7.3", dop: 64}
tests:
  - says: A chosen degree beats the estimate
    of: estimate in 7.2
    over: [one a disk in 7.2, one a CPU in 7.2]
    at_least: 1.05
  - says: 7.3's default does as well as the estimate
    of: default in 7.3
    over: DOP 64 in 7.3
    at_most: 1.1
