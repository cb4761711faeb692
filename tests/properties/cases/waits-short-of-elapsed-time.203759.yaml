hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '4', clock: 200 MHz, thread_yield: 100%, turbo: 100%}
  memory: 256M
  adapter:
    io_size: 256k
    burst: {rate: 200 MB/s, duration: 50 ms}
    bandwidth: 20 MB/s
    iops: '500'
  storage:
    data:
      disks: '6'
      disk:
        burst: {rate: 200 MB/s, iops: '5000', duration: 1 h}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '3'
      controller:
        io_size: 16k
        burst: {rate: 200 MB/s, iops: '5000', duration: 1 h}
        bandwidth: 20 MB/s
        iops: '500'
      multipath: true
    scratch:
      disks: '4'
      disk:
        io_size: 16k
        burst: {iops: '5000', duration: 50 ms}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '1'
      attach: blocks
      multipath: true
database:
  release: '7.3'
  parameters: {sort_direct_writes: true, cpu_count: '1', db_block_size: 4k, db_writer_processes: '2',
    parallel_max_servers: '0', parallel_min_servers: '4', parallel_server_idle_time: '0',
    optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      nodes: [0]
      striping: both
      width: '1'
      extents: temporary
    other: {storage: scratch, striping: none, redundancy: mirror, extents: dictionary}
    redo:
      storage: data
      nodes: [0]
      striping: both
      redundancy: triple
      redo: true
      next: 10M
  tables:
    big: {size: 125000M, rows: 655.36M, degree: default}
    middle: {size: 18750M, rows: '19660800', tablespace: other, degree: '5'}
    small:
      size: 312.5M
      rows: '1638400'
      row_size: '300'
      partitions: [1.0e-06, 1.0]
  indexes:
    big_key: {table: big, local: true}
    middle_key: {table: middle, tablespace: other, local: true}
    small_key: {table: small}
  consumer_groups: {}
statements:
  q:
    plan:
    - scan: {cpu_time: 0 s, table: middle, selectivity: '0'}
    - hash_join:
        build:
        - scan: {cpu_time: 0 s, table: middle, clustered: true}
        - aggregate: {}
        distribution: broadcast_probe
        skew: {hot_key_share: 30%}
    dop: '8'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    sessions: '1'
    after: []
    nodes: [0]
max_utilization: {}
failures: {}
costs: {compare: '1600', server_start: 0 s}

