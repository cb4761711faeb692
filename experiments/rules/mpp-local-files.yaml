claim: On an MPP, a tablespace's files should each be local to a different node.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings, tip: 12}
group: storage
then: mpp-1996
now: mpp-2025
gone: support for shared-nothing machines
setup: {database.tablespaces.users.striping: oracle, dop: $cpus*$nodes}
points:
  all on one node:
    hardware.storage.$data.disks: $nodes
    hardware.storage.$data.controllers: $nodes
    hardware.storage.$data.attach: null
    database.tablespaces.users.disks: 0..$nodes-1
    database.tablespaces.users.nodes: [0]
  one on each node: {database.tablespaces.users.disks: [0]}
tests:
  - says: As many files are quicker spread over the nodes
    of: all on one node
    over: one on each node
    at_least: 1.05
