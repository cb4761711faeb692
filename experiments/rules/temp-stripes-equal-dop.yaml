claim: Temp should be striped over as many disks as the largest DOP that sorts in it.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 6}
group: storage
setup:
  workload.main.statement: sort
  dop: $temp_disks/2
  database.tablespaces.temp.redundancy: null     # one disk cannot be mirrored
points:
  one disk: {database.tablespaces.temp.disks: [0]}
  as many as the DOP: {database.tablespaces.temp.disks: 0..$temp_disks/2-1}
  twice as many: {}
tests:
  - says: One disk is slower
    of: one disk
    over: as many as the DOP
    at_least: 1.05
  - says: More disks than the DOP gain nothing
    of: as many as the DOP
    over: twice as many
    at_most: 1.1
