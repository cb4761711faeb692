hardware:
  architecture: mpp
  nodes: '2'
  cpu: {cores: '16', clock: 2.5 GHz}
  memory: 16G
  storage:
    data:
      disks: '1'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '3'
      offload: {cores: '1', threads_per_core: '4', clock: 2.5 GHz}
    scratch:
      disks: '4'
      disk: {source: 'Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 6.5 GB/s,
        write_rate: 3.5 GB/s, latency: 80 us, iops: '900000', write_iops: '200000'}
      controllers: '2'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      attach: blocks
      multipath: true
database:
  release: '11.2'
  parameters: {workarea_size_policy: auto, _smm_max_size: '512', cpu_count: '24',
    db_block_size: 16k, db_cache_size: 4G, parallel_max_servers: '64', parallel_min_servers: '4'}
  tablespaces:
    users:
      storage: data
      nodes: [1]
      striping: both
      files: cooked
    other:
      storage: scratch
      nodes: [1]
      striping: both
      redundancy: triple
      files: cooked
      extents: local
      pctincrease: '0'
    redo: {storage: scratch, striping: os, redo: true, initial: 16k, pctincrease: '0'}
  tables:
    big:
      size: 10M
      rows: '10486'
      partitions: [1.0, 1.0, 10.0]
    middle:
      size: 1.5M
      rows: '1'
      degree: '5'
      partitions: [1.0, 1.0, 10.0]
    small: {size: '26214', tablespace: other, degree: '2', cache: true}
  indexes:
    big_key: {table: big}
    middle_key: {table: middle, key_size: '40', distinct_keys: '1000'}
    small_key: {table: small, key_size: '40'}
  consumer_groups:
    batch: {server_limit: '0', queue_timeout: 0 s}
    online: {shares: '3'}
statements:
  q:
    plan:
    - union_all:
        branches:
        - - scan: {cpu_time: 500 ms, table: big, selectivity: '0', granules: one,
              offload: false}
        - - scan: {row_size: '8', table: small, granules: partition, clustered: true}
          - group_by:
              cpu_time: 0 s
              skew: {hot_key_share: 100%}
        - - scan: {table: middle, partitions: '1', granules: partition, clustered: true}
    - sort:
        skew: {hot_key_share: 100%, distinct_keys: '1'}
        local: true
    - merge_join:
        row_size: '30'
        build:
        - index_range_scan: {index: big_key, selectivity: '0'}
        - hash_join:
            build:
            - index_range_scan: {index: big_key, selectivity: '0.000286102294921875'}
        distribution: broadcast_probe
        selectivity: '0'
    dop: '8'
    queuing: true
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    arrivals: 10/s
    repeat: '3'
    after: []
    nodes: [1]
    temp_tablespace: other
max_utilization: {}
failures: {}
costs: {cache_block: '0', hash_entry: '40'}

