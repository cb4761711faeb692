hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '4', threads_per_core: '2', clock: 2.5 GHz, time_slice: 100 us}
  memory: 16G
  storage:
    data:
      disks: '1'
      disk: {source: 'Samsung PM893 SATA SSD, the maker''s figures at second hand.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 550 MB/s,
        write_rate: 520 MB/s, latency: 120 us, iops: '98000', write_iops: '30000'}
      controllers: '1'
    scratch:
      disks: '3'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '1'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      attach: blocks
      multipath: true
  swap: scratch
database:
  release: '12.2'
  parameters: {sort_area_retained_size: '0', parallel_min_percent: '100', db_block_size: 4k,
    sga_target: '0', disk_asynch_io: false, parallel_max_servers: '64', parallel_min_servers: '4',
    optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: none, width: '1', initial: 5M}
    other:
      storage: scratch
      nodes: [0]
      striping: none
      stripe_size: 4M
  tables:
    big: {size: 250M}
    middle: {size: 37.5M}
    small: {size: 640k}
  indexes:
    big_key: {table: big, distinct_keys: '1'}
    middle_key: {table: middle, clustering: 50%, distinct_keys: '1000', local: true}
    small_key: {table: small, kind: bitmap, local: true}
  consumer_groups:
    batch: {}
    online: {shares: '3'}
statements:
  q:
    cpu_rating: '3'
    plan:
    - scan: {row_size: '8', table: big, granules: partition, clustered: true}
    - merge_join:
        row_size: '30'
        build:
        - union_all:
            branches:
            - - scan: {table: small}
        - aggregate: {cpu_time: 0 s}
        selectivity: 20%
        fanout: '2'
    dop: '2'
    granted_dop: '2'
  r:
    plan:
    - load: {cpu_time: 500 ms, table: middle, size: 6.25M}
    dop: auto
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1', r: '1'}
    sessions: '3'
    after: []
    parameters: {workarea_size_policy: manual, always_anti_join: hash, parallel_min_percent: '100'}
    force_parallel: '3'
    temp_tablespace: other
    retry: {after: 1 s, times: '2'}
  load:
    background: {iops: '100', throughput: 100 kB/s, tablespace: other}
max_utilization: {}
failures:
  rebuild: false
  rebuild_rate: 10 GB/s
  slow_disks: [data.disk0]
costs: {io: '0', change_overhead: '5000'}

