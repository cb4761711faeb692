hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '1', clock: 2.5 GHz}
  memory: 300M
  adapter:
    source: Baseline and burst EBS limits from EC2's DescribeInstanceTypes, as of
      December 2026. That a burst lasts 30 minutes is a guess.
    io_size: 256k
    burst: {rate: 1.25 GB/s, iops: '40000', duration: 30 min}
    bandwidth: 312.5 MB/s
    iops: '12000'
  storage:
    data:
      disks: '6'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, write_latency: 5 ms, iops: '3000'}
      controllers: '2'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s,
        write_cache: 32M}
      multipath: true
      offload: {cores: '2', threads_per_core: '2', clock: 2.5 GHz, turbo: 20%}
    scratch:
      disks: '4'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '1'
      multipath: true
  os_read_ahead: '0'
database:
  release: '11.2'
  parameters: {db_file_multiblock_read_count: '4', hash_area_size: 100k, always_anti_join: nested_loops,
    parallel_min_time_threshold: '1', parallel_min_percent: '50', parallel_force_local: true,
    pga_aggregate_target: '0', disk_asynch_io: false, parallel_max_servers: '0', parallel_adaptive_multi_user: true}
  tablespaces:
    users: {storage: data, striping: oracle, redundancy: mirror, extents: temporary,
      initial: 5M, next: 10M, pctincrease: '50'}
    other:
      storage: scratch
      nodes: [0]
      striping: asm
      width: '4'
      redundancy: triple
      extents: dictionary
    temp: {storage: scratch, striping: os, temp: true, pctincrease: '50'}
    redo:
      storage: data
      nodes: [0]
      striping: asm
      width: '1'
      redundancy: triple
      size: 256k
      redo: true
    undo:
      storage: data
      nodes: [0]
      striping: both
      stripe_size: '512'
      redundancy: mirror
      undo: true
      extents: dictionary
  tables:
    big: {size: '1', rows: '0', degree: '5', compression: '3', partitions: '4'}
    middle: {size: 1.5M, rows: '1', tablespace: other, cache: true}
    small:
      size: '26214'
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big, clustering: 50%, local: true}
    middle_key: {table: middle, key_size: '4', distinct_keys: '1', local: true}
    small_key: {table: small, key_size: '4', tablespace: other, local: true}
  consumer_groups:
    batch: {}
    online: {shares: '3'}
statements:
  q:
    plan:
    - union_all:
        cpu_time: 500 ms
        branches:
        - - union_all:
              branches:
              - - scan: {table: small, clustered: true}
              - - scan: {row_size: '8', table: big}
          - filter: {}
        - - union_all:
              branches:
              - - scan: {cpu_time: 0 s, table: big, granules: one, clustered: true}
              concurrent: false
          - sort: {sample_rows: '100', local: true}
        - - scan: {cpu_time: 0 s, table: middle, granules: partition, serial: true}
          - sort:
              skew: {hot_key_share: 30%, zipf: '8', distinct_keys: '500'}
          - hash_join:
              row_size: '30'
              build:
              - scan: {table: big, granules: partition}
              distribution: partition_wise
    dop: default
    queuing: false
    imported: true
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1'}
    sessions: '3'
    deadline: 0 s
    nodes: [0]
    consumer_group: online
  oltp: {statement: lookup, sessions: '2', repeat: '10'}
max_utilization: {}
failures: {}
costs: {send_row: '3100', enlist_server: 10M, server_parse: '0'}

