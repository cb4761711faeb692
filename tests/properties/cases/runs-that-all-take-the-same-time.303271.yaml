hardware:
  architecture: cluster
  nodes: 1
  cpu: {cores: 4, clock: 2.5 GHz}
  memory: 300M
  interconnect: {source: Nominal rate. Latency is a guess., bandwidth: 12.5 MB/s, latency: 500 us}
  storage:
    data:
      disks: 6
      disk: {io_size: 256k, capacity: 1 PB, transfer_rate: 20 MB/s, iops: 500}
      controllers: 2
      controller: {io_size: 16k, bandwidth: 20 MB/s, iops: 500}
      attach: blocks
    scratch:
      disks: 4
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook; the rate is a guess from its 125 MB/s maximum.',
        capacity: 1 PB, transfer_rate: 100 MB/s, rpm: 15000, average_seek: 4 ms, cache_segments: 1}
      controllers: 1
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s, write_cache: 32M}
      attach: [0, 0, 0, 0]
      local: true
      offload: {cores: 16, clock: 2.5 GHz, turbo: 20%}
  os_read_ahead: 0
database:
  release: 23
  parameters: {hash_area_size: 100k, hash_join_enabled: false, parallel_force_local: true, db_block_size: 4k, sga_target: 0,
    memory_target: 250M, memory_max_target: 4G, disk_asynch_io: false, parallel_max_servers: 12}
  tablespaces:
    users:
      storage: data
      disks: [3, 5, 1, 2, 0, 4]
      striping: none
      redundancy: triple
      files: cooked
      extents: dictionary
    other:
      storage: scratch
      nodes: [0]
      striping: both
      stripe_size: 64k
      width: 1
      redundancy: mirror
    temp: {storage: scratch, striping: none, width: 1, temp: true}
    redo:
      storage: data
      nodes: [0]
      striping: oracle
      width: 1
      redundancy: mirror
      files: cooked
      redo: true
      initial: 5M
    undo:
      storage: data
      nodes: [0]
      striping: oracle
      size: 16k
      undo: true
      extents: temporary
  tables:
    big:
      size: 640k
      rows: 3277
      partitions: [1.0, 1.0, 10.0]
    middle: {size: 96k, rows: 1966, compression: 3, partitions: 100}
    small: {size: 1638, row_size: 10, degree: default, cache: true, partitions: 4}
  indexes:
    big_key: {table: big, key_size: 4, tablespace: other, distinct_keys: 2}
    middle_key: {table: middle, clustering: 50%}
    small_key: {table: small, distinct_keys: 1}
  consumer_groups:
    batch: {server_limit: 0, bypass_queue: true}
    online: {shares: 3}
  io_calibration: {max_pmbps: 100 kB/s}
statements:
  q:
    plan:
    - scan: {table: big}
    - filter: {selectivity: 0.00457763671875}
    - nested_loops: {row_size: 12, table: big, fanout: 3}
  r:
    plan:
    - union_all:
        branches:
        - - scan: {table: small, granules: one}
        - - index_range_scan: {index: big_key, selectivity: 0}
          - group_by: {groups: 1, local: true}
        - - scan: {table: big}
          - redistribute: {cpu_time: 500 ms, distribution: range}
          - serial: {selectivity: 10%}
    dop: 2
    work_area_nodes: 2
    serial_share: 5%
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload: {}
max_utilization: {}
failures: {}
costs: {filter: 0, join_row: 0}
