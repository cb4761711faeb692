description: 64 nodes that share nothing sort a petabyte at DOP 1,024, with a datafile on each of 2,048 mirrored disks
hardware:
  architecture: mpp
  nodes: 64
  cpu: {cores: 16, threads_per_core: 2, clock: 2.4 GHz}
  memory: 256G
  interconnect: {bandwidth: 25 Gbit/s, latency: 20 us}
  storage:
    local:
      disks: 32
      disk: {capacity: 8 TB, rpm: 7200, average_seek: 8 ms, transfer_rate: 220 MB/s}
      controllers: 2
      controller: {bandwidth: 2400 MB/s}
database:
  parameters: {pga_aggregate_target: 16G}
  tablespaces:
    users: {striping: oracle, redundancy: mirror}
    temp: {striping: oracle, redundancy: mirror, temp: true}
  tables:
    events: {size: 1P, rows: 8T}
statements:
  order: {dop: 1024, plan: [{scan: events}, sort]}
