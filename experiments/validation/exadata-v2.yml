hardware: # a full rack, from unverified figures
  architecture: cluster
  nodes: 8
  cpu: {cores: 8, threads_per_core: 2, clock: 2.53 GHz}
  memory: 72G
  interconnect: infiniband-qdr
  adapter: {bandwidth: 32 Gbit/s}
  storage:
    cells:
      disks: 168
      disk: {capacity: 600 GB, rpm: 15000, average_seek: 3.4 ms, transfer_rate: 160 MB/s}
      controllers: 14
      controller: {bandwidth: 1.5 GB/s, write_cache: 512M}
      offload: {cores: 8, threads_per_core: 2, clock: 2.53 GHz}
database:
  release: "11.2"
  tablespaces: {users: {striping: asm, stripe_size: 4M, redundancy: mirror, next: 8M}}
  tables: {facts: {size: 1058750M, rows: 7874466950}}
statements:
  count: {dop: 256, plan: [{scan: {table: facts, row_size: 1}}, aggregate]}
  load: {dop: 256, plan: [{load: {table: facts, size: 1058750M, unrecoverable: true}}]}

case:
  title: Exadata V2 loads and counts a terabyte
  credit: 'Greg Rahn, "The Core Performance Fundamentals Of Oracle Data Warehousing: Data Loading" (2010)'
  about: A parallel load of 7.9 billion rows from cached flat files, without logging, and then a COUNT(*).
  napkin: the bytes moved, both mirrors of a write included, over 21 GB/s
  cause: >-
    The CPU work is estimated from the table of costs, whose usual error is larger than this, and the rack's figures are
    unverified.
  columns: [statement, elapsed_s, napkin]
  runs:
    - [count, 66.54, 52.87]
    - [load, 275.49, 105.7]
