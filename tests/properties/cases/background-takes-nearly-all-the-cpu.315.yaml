hardware:
  architecture: mpp
  nodes: '2'
  cpu: {cores: '1', clock: 2.5 GHz}
  memory: 64G
  storage:
    data:
      disks: '1'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms, overhead: 0 s}
      controllers: '1'
      controller: {bandwidth: 20 MB/s, iops: '500'}
    scratch:
      disks: '3'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '2'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      local: true
database:
  release: '11.2'
  parameters: {_smm_max_size: '512', hash_join_enabled: false, parallel_degree_limit: '0',
    parallel_min_time_threshold: auto, parallel_force_local: true, db_block_size: 16k,
    db_cache_size: 8k, shared_pool_size: 50M, parallel_max_servers: '0'}
  tablespaces:
    users: {storage: data, striping: asm, extents: dictionary}
    other: {storage: scratch, striping: both, stripe_size: 4M, redundancy: triple,
      pctincrease: '50'}
    temp: {storage: scratch, striping: none, width: '1', redundancy: triple, files: cooked,
      size: 256k, temp: true, initial: 16k}
    redo: {storage: data, striping: os, stripe_size: 64k, width: '1', redo: true,
      extents: local, pctincrease: '0'}
    undo: {storage: data, striping: oracle, stripe_size: 64k, width: '1', undo: true,
      extents: local, initial: 16k, next: 10M, pctincrease: '0'}
  tables:
    big: {size: 10M, rows: '209715', row_size: '300'}
    middle: {size: 1.5M, rows: '1573', compression: '3'}
    small: {size: '26214', rows: '0'}
  indexes:
    big_key: {table: big, distinct_keys: '2'}
    middle_key: {table: middle, key_size: '40'}
    small_key: {table: small, tablespace: other, clustering: 50%}
  consumer_groups:
    batch: {degree_limit: '1', queue_timeout: 100 ms}
    online: {shares: '3'}
statements:
  q:
    plan:
    - load: {table: big, size: 256k, direct: false}
    queuing: false
  r:
    plan:
    - scan: {table: big, granules: one, serial: true}
    - subquery:
        plan:
        - index_range_scan: {row_size: '12', index: small_key, selectivity: '0', parallel: true,
            covering: true}
    - hash_join:
        row_size: '30'
        build:
        - scan: {table: middle, serial: true}
        - merge_join:
            build:
            - scan: {row_size: '1', table: big, clustered: true, serial: true}
            distribution: broadcast
            selectivity: 20%
    dop: '8'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    statement: r
    repeat: '2'
    after: []
    force_parallel: default
  load:
    background: {cpu: 99%, iops: '3', throughput: 100 kB/s, tablespace: other}
    duration: 10 s
max_utilization: {controller: '0'}
failures: {}
costs: {message: '0', change_row: '0'}

