hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '16', threads_per_core: '2', clock: 2.5 GHz}
  memory: 64G
  adapter: {source: 'Ultra Wide SCSI, nominal rate.', bandwidth: 40 MB/s}
  storage:
    data:
      disks: '4'
      disk:
        io_size: 256k
        burst: {iops: '5000', duration: 1 h}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '3'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s,
        write_cache: 32M, read_cache: 100G, cache_latency: 0 s}
    scratch:
      disks: '4'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '3'
      attach: blocks
      multipath: true
      local: true
      offload: {cores: '4', threads_per_core: '2', clock: 2.5 GHz, memory_bus_load: '0'}
  swap: scratch
database:
  release: '23'
  parameters: {_smm_max_size: '512', parallel_force_local: true, sga_target: 200M,
    memory_max_target: 4G, pga_aggregate_target: 10M, parallel_max_servers: '12'}
  tablespaces:
    users: {storage: data, striping: asm, stripe_size: 100k, redundancy: raid5, extents: local,
      next: 64k}
    other: {storage: scratch, striping: oracle, redundancy: triple, extents: dictionary,
      initial: 16k, next: 64k}
    temp: {storage: data, striping: both, width: '1', files: cooked, temp: true, initial: 5M}
    redo: {storage: scratch, striping: os, stripe_size: 1G, width: '1', redundancy: mirror,
      redo: true, next: 64k}
    undo: {storage: data, striping: oracle, redundancy: mirror, undo: true, extents: dictionary,
      next: 10M}
  tables:
    big: {size: 250000M, rows: 1310.72M, tablespace: other, degree: '2'}
    middle:
      size: 37500M
      rows: '196608000'
      degree: '5'
      partitions: [1.0, 1.0, 10.0]
    small: {size: 625M, rows: '13107200'}
  indexes:
    big_key: {table: big, clustering: 50%, local: true}
    middle_key: {table: middle}
    small_key: {table: small, kind: bitmap}
  consumer_groups:
    batch: {server_limit: '0'}
    online: {shares: '3'}
statements:
  q:
    cpu_clock: 1 GHz
    plan:
    - index_lookup: {row_size: '12', table: big, index: big_key}
    - create_table: {tablespace: other}
    dop: '4'
  r:
    plan:
    - union_all:
        branches:
        - - scan: {cpu_time: 0 s, table: small, selectivity: 30%}
          - sort:
              skew: {hot_key_share: 30%, zipf: '0.5'}
              local: true
          - serial: {}
        - - scan: {row_size: '1', table: middle, granules: fixed}
          - hash_join:
              build:
              - scan: {table: big, clustered: true, offload: false}
              distribution: replicate
              skew: {distinct_keys: '3'}
              fanout: '2'
              anti: true
          - hash_join:
              row_size: '30'
              build:
              - index_range_scan: {index: big_key, selectivity: '0'}
              distribution: broadcast
        - - scan: {tree_dop: '1', table: small, selectivity: 30%, granules: partition,
              clustered: true}
          - hash_join:
              row_size: '30'
              build:
              - scan: {table: small, granules: one}
              distribution: broadcast
              skew: {hot_key_share: 100%, zipf: '1'}
          - sort:
              skew: {hot_key_share: 100%, zipf: '8'}
    dop: '30'
    queuing: false
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    mix: {q: '1', r: '1'}
    sessions: '2'
    think_time: 5 s
    duration: 5 s
    deadline: 0 s
    temp_tablespace: other
    retry: {after: 1 s, times: '2'}
  load:
    background: {cpu: 99%, iops: '3', throughput: 100 kB/s}
max_utilization: {}
failures: {}
costs: {aggregate: '0', hash_probe: '2600', process_memory: 100M, change_overhead: '5000'}

