claim: Parallel sorts and OLTP want a temp tablespace each, one with large extents and one with small.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
gone: temp extents that the dictionary hands out
setup:
  workload.main.statement: sort
  database.tablespaces.temp.extents: dictionary
  database.tablespaces.small: {storage: $scratch, temp: true, extents: dictionary, next: 128k}
  statements.listing: {dop: 1, plan: [{scan: codes}, sort]}
  workload.oltp: {statement: listing, sessions: 6, repeat: 3, parameters: {sort_area_size: 256k}}
points:
  shared small: {database.tablespaces.temp.next: 128k}
  shared large: {database.tablespaces.temp.next: 100M}
  separate: {database.tablespaces.temp.next: 100M, workload.oltp.temp_tablespace: small}
tests:
  - says: Sharing small extents slows the parallel sort
    measure: jobs.main.mean_s
    of: shared small
    over: separate
    at_least: 1.05
  - says: Sharing large ones wastes space
    measure: peak_temp_bytes
    of: shared large
    over: separate
    at_least: 1.05
