claim: A table's disks should be on different controllers.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 2}
group: storage
needs_controllers: true
setup:
  hardware.storage.$data.disks: 32
  hardware.storage.$data.controllers: 4
  hardware.storage.$data.attach: null
  database.tablespaces.users.striping: oracle
cases:
  2 disks: {database.tablespaces.users.disks: 0..1, dop: 2}
  4 disks: {database.tablespaces.users.disks: 0..3, dop: 4}
  8 disks: {database.tablespaces.users.disks: 0..7, dop: 8}
points:
  one controller: {hardware.storage.$data.attach: blocks}
  spread: {hardware.storage.$data.attach: round_robin}
tests:
  - says: Spreading the disks is quicker
    of: one controller
    over: spread
    at_least: 1.05
