hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 4, clock: 2.5 GHz}
  memory: 16G
  storage:
    data:
      disks: 3
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: 2
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      attach: blocks
    scratch:
      disks: 4
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: 1
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      offload: {cores: 4, clock: 2.5 GHz}
database:
  release: 23
  parameters: {workarea_size_policy: manual, sort_area_retained_size: 32k, hash_area_size: 100k, always_anti_join: nested_loops,
    parallel_degree_policy: manual, parallel_degree_limit: cpu, db_block_size: 16k, shared_pool_size: 1M, sga_target: 0, pga_aggregate_target: 1G,
    disk_asynch_io: false, parallel_max_servers: 5, parallel_min_servers: 4, optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: none, redundancy: triple, next: 10M, pctincrease: 50}
    other: {storage: scratch, striping: none, stripe_size: 8k, redundancy: mirror, initial: 16k}
    temp:
      storage: scratch
      nodes: [1]
      striping: oracle
      stripe_size: 64k
      redundancy: mirror
      temp: true
      initial: 5M
      pctincrease: 0
    redo: {storage: scratch, striping: os, stripe_size: 4M, width: 4, redo: true, initial: 5M}
  tables:
    big: {size: 1000M, rows: 1048576, row_size: 10, tablespace: other, resident: 100%, partitions: 4}
    middle: {size: 150M, rows: 786432, partitions: 100}
    small:
      size: 2.5M
      rows: 13107
      row_size: 300
      tablespace: other
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big, tablespace: other, clustering: 100%, local: true}
    middle_key: {table: middle, key_size: 4, clustering: 50%}
    small_key: {table: small, kind: bitmap}
  consumer_groups:
    batch: {}
    online: {shares: 3}
statements:
  q:
    plan:
    - union_all:
        branches:
        - - scan: {cpu_time: 0 s, table: big, selectivity: 1%, granules: partition, offload: false}
          - aggregate: {}
        - - scan: {table: big}
          - hash_join:
              cpu_time: 0 s
              row_size: 30
              build:
              - scan: {cpu_time: 0 s, table: small, granules: one, clustered: true}
              selectivity: 20%
              fanout: 2
              bloom_filter: true
        - - scan: {table: middle, granules: partition, clustered: true, offload: false}
          - serial: {}
    - hash_join:
        row_size: 30
        build:
        - scan: {table: small, partitions: 1}
        skew: {hot_key_share: 30%, distinct_keys: 1}
    - create_index: {sample_rows: 100, index: big_key}
    dop: 30
    queuing: true
    imported: true
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload:
  job0:
    statement: q
    arrivals: 1/min
    window: 00:01-00:03
    after: []
    force_parallel: default
    retry: {after: 1 s, times: 2}
max_utilization: {}
failures: {rebuild: false, rebuild_rate: 1 MB/s}
costs: {writer_batch: 1}
