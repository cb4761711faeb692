claim: There is nothing to gain from striping a table over more than two disks for each CPU.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: storage
setup:
  database.tablespaces.users.disks: null
  database.tablespaces.users.striping: oracle
  hardware.storage.$data.attach: null
cases:
  a scan: {}
  a sort: {workload.main.statement: sort}
points:
  two disks a CPU: {hardware.storage.$data.disks: $cpus*2, hardware.storage.$data.controllers: $cpus, dop: $cpus*2}
  four disks a CPU: {hardware.storage.$data.disks: $cpus*4, hardware.storage.$data.controllers: $cpus*2, dop: $cpus*4}
tests:
  - says: Twice the disks again gain nothing
    of: two disks a CPU
    over: four disks a CPU
    at_most: 1.1
