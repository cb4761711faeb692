claim: Writing sort runs past the buffer cache often makes a sort five times as quick, or more.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
gone: SORT_DIRECT_WRITES
setup:
  database.release: "7.2"
  workload.main.statement: sort
  database.tablespaces.temp.next: 100M
  database.parameters.hash_area_size: null       # a user may have set it, and it came with 7.3
cases:
  asynchronous I/O: {database.parameters.disk_asynch_io: true}
  synchronous I/O: {database.parameters.disk_asynch_io: false}
points:
  through the cache: {database.parameters.sort_direct_writes: false}
  direct: {database.parameters.sort_direct_writes: true}
tests:
  - says: Direct writes are five times as quick
    of: through the cache
    over: direct
    at_least: 5
