description: 64 nodes and 2,000 disks sort a petabyte at DOP 1,024
hardware:
  architecture: cluster
  nodes: 64
  cpu: {cores: 32, clock: 2.6 GHz}
  memory: 512G
  interconnect: {bandwidth: 100 Gbit/s, latency: 5 us}
  storage:
    array:
      disks: 2000
      disk: {capacity: 4 TB, rpm: 10000, average_seek: 4 ms, transfer_rate: 200 MB/s}
      controllers: 128
      controller: {bandwidth: 3200 MB/s}
database:
  parameters: {pga_aggregate_target: 200G}
  tablespaces:
    users: {striping: asm, stripe_size: 4M}
    temp: {striping: asm, stripe_size: 4M, temp: true}
  tables:
    events: {size: 1P, rows: 5T}
statements:
  order: {dop: 1024, plan: [{scan: events}, sort]}
