hardware:
  architecture: smp
  nodes: 1
  cpu: {cores: 4, threads_per_core: 4, clock: 2.5 GHz, cores_per_socket: 2}
  node_contention: [0, 100%]
  memory: 1M
  storage:
    data:
      disks: 3
      disk:
        burst: {iops: 5000, duration: 50 ms, credits: 50%}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: 500
      controllers: 3
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      attach: [1, 2, 2]
    scratch:
      disks: 1
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: 2
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s, write_cache: 32M}
  swap: scratch
database:
  release: 19
  parameters: {sort_area_size: 1k, hash_area_size: 1k, _smm_px_max_size: 1, parallel_min_degree: 4, parallel_force_local: true,
    pga_aggregate_target: 0, parallel_max_servers: 64}
  tablespaces:
    users: {storage: data, striping: both, width: 1, files: cooked, next: 64k, pctincrease: 50}
    other: {storage: scratch, striping: asm, stripe_size: 4M, files: cooked, extents: dictionary, next: 10M}
    temp: {storage: scratch, striping: oracle, size: 16k, temp: true, pctincrease: 0}
    redo: {storage: data, striping: both, width: 1, redundancy: triple, redo: true, extents: dictionary, initial: 5M}
  tables:
    big: {size: 640k, rows: 655, tablespace: other, compression: 3}
    middle: {size: 96k, rows: 98}
    small: {size: 1638, rows: 2}
  indexes:
    big_key: {table: big, clustering: 100%}
    middle_key: {table: middle, local: true}
    small_key: {table: small, key_size: 40, local: true}
  consumer_groups:
    batch: {bypass_queue: true}
    online: {shares: 3}
statements:
  q:
    plan:
    - scan: {table: big, granules: one}
    - filter: {selectivity: 0.00457763671875}
    - nested_loops: {table: small, index: small_key}
    - hash_join:
        build:
        - scan: {table: middle}
        distribution: broadcast
        skew: {zipf: 1}
    - filter: {selectivity: 0.00457763671875}
    - update: {cpu_time: 500 ms, table: middle}
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload: {}
max_utilization: {}
failures: {}
costs: {hash_build: 0, send_row: 3100, cache_block: 0, read_depth: 64, change_overhead: 5000}
