hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '16', clock: 2.5 GHz}
  memory: 16G
  interconnect: {latency: 0 s}
  storage:
    data:
      disks: '6'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '3'
      multipath: true
      offload: {cores: '16', clock: 2.5 GHz, turbo: 100%, time_slice: 100 us}
    scratch:
      disks: '1'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '3'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s,
        write_cache: 32M}
      offload: {cores: '4', threads_per_core: '2', clock: 2.5 GHz}
database:
  release: '23'
  parameters: {sort_area_size: 1k, sort_area_retained_size: 32k, parallel_min_degree: '4',
    db_block_lru_latches: '8', db_writer_processes: '2', pga_aggregate_target: '0',
    parallel_max_servers: '64', parallel_min_servers: '4', parallel_servers_target: '16',
    optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: none, redundancy: triple, extents: temporary,
      next: 10M}
    other: {storage: scratch, striping: os, stripe_size: 100k, extents: dictionary,
      next: 10M}
    temp:
      storage: data
      nodes: [0]
      striping: both
      temp: true
      pctincrease: '50'
  tables:
    big:
      size: 62500M
      rows: 1310.72M
      partitions: [1.0, 1.0, 10.0]
    middle: {size: 9375M, rows: '196608000', tablespace: other}
    small:
      size: 156.25M
      rows: '3276800'
      cache: true
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big, tablespace: other, distinct_keys: '2'}
    middle_key: {table: middle, kind: bitmap}
    small_key: {table: small}
  consumer_groups:
    batch: {queue_timeout: 0 s, timeout_action: run}
    online: {shares: '3'}
  io_calibration: {max_mbps: 1 GB/s, max_pmbps: 100 kB/s}
statements:
  q:
    plan:
    - scan: {table: small, selectivity: '0', offload: false}
    - subquery:
        plan:
        - scan: {index: small_key, granules: one}
    - hash_join:
        build:
        - scan: {table: middle, granules: partition}
        - sort: {cpu_time: 0 s, sample_rows: '100', local: true}
        distribution: broadcast
        skew: {zipf: '8', distinct_keys: '1'}
        selectivity: 20%
        bloom_filter: true
    dop: auto
  r:
    plan:
    - scan: {row_size: '8', table: middle, selectivity: 30%, clustered: true, offload: false}
    - merge_join:
        build:
        - index_range_scan: {index: small_key, selectivity: '0', parallel: one, covering: true}
        - sort: {sample_rows: '100', local: true}
        - hash_join:
            build:
            - scan: {table: middle, clustered: true, offload: false}
            distribution: replicate
            fanout: '2'
            anti: true
        fanout: '2'
    dop: '1'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1', r: '1'}
    sessions: '2'
    think_time: 5 s
    duration: 5 s
    parameters: {workarea_size_policy: manual, _smm_max_size: '512', hash_join_enabled: false,
      parallel_degree_limit: auto, parallel_min_degree: '4', parallel_min_time_threshold: auto}
  oltp: {statement: lookup, arrivals: 2/s}
max_utilization: {}
failures: {}
costs: {io: '0', latch: '10000', hash_entry: '40'}

