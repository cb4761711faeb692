hardware:
  architecture: cluster
  nodes: '3'
  cpu: {cores: '16', threads_per_core: '4', clock: 2.5 GHz}
  memory: 16G
  adapter:
    burst: {rate: 200 MB/s, duration: 50 ms}
    bandwidth: 20 MB/s
    iops: '500'
  storage:
    data:
      disks: '1'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s, rpm: '3600'}
      controllers: '3'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      attach: [1]
    scratch:
      disks: '4'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '2'
      attach: blocks
      local: true
database:
  release: '12.2'
  parameters: {db_file_multiblock_read_count: '16', sort_area_size: 1k, sort_area_retained_size: '0',
    _smm_px_max_size: '1', hash_join_enabled: false, parallel_degree_policy: manual,
    shared_pool_size: 50M, parallel_max_servers: '12'}
  tablespaces:
    users: {storage: data, striping: oracle, width: '1', files: cooked, initial: 16k}
    other:
      storage: scratch
      disks: [0, 2, 3]
      striping: oracle
    temp:
      storage: scratch
      nodes: [0]
      striping: oracle
      redundancy: mirror
      temp: true
    redo:
      storage: scratch
      disks: [3, 2, 1, 0]
      striping: os
      redo: true
    undo: {storage: data, striping: asm, files: cooked, undo: true}
  tables:
    big: {size: '1048576000000', rows: '20971520000', degree: '2', partitions: '4'}
    middle:
      size: 150000M
      rows: '0'
      compression: '3'
      partitions: [1.0e-06, 1.0]
    small: {size: 2500M, rows: '13107200', row_size: '300', compression: '3', partitions: '4'}
  indexes:
    big_key: {table: big, tablespace: other, kind: bitmap, distinct_keys: '2'}
    middle_key: {table: middle, kind: bitmap}
    small_key: {table: small, local: true}
  consumer_groups:
    batch: {bypass_queue: true}
    online: {shares: '3'}
statements:
  q:
    plan:
    - scan: {index: big_key, selectivity: 1%}
    - redistribute:
        distribution: hash
        skew: {}
  r:
    plan:
    - scan: {row_size: '1', index: small_key, cached: 60%, clustered: true}
    - hash_join:
        build:
        - scan: {table: big, offload: false}
        - redistribute:
            cpu_time: 500 ms
            distribution: hash
            skew: {}
        distribution: broadcast
        selectivity: 20%
        bloom_filter: true
    dop: '2'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    repeat: '2'
    target: {p50: 1 s, throughput: 1/s}
    parameters: {parallel_degree_policy: limited, parallel_force_local: true}
    temp_tablespace: other
    consumer_group: online
  job1:
    statement: r
    arrivals: 10/s
    repeat: '3'
    after: [job0]
    parameters: {workarea_size_policy: auto, sort_area_retained_size: '0', _smm_px_max_size: '2048',
      parallel_degree_policy: manual, parallel_degree_limit: auto, parallel_min_time_threshold: '0'}
    consumer_group: batch
  load:
    background: {iops: '3', throughput: 100 kB/s, tablespace: other}
max_utilization: {}
failures: {}
costs: {row: '2000', compare: '0', io: '100000', extent: 0 s}

