hardware:
  architecture: cluster
  nodes: '1'
  cpu: {cores: '1', threads_per_core: '4', clock: 2.5 GHz}
  memory: 64G
  interconnect: {latency: 0 s}
  storage:
    data:
      disks: '4'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms, overhead: 0 s}
      controllers: '1'
      controller:
        burst: {iops: '5000', duration: 1 h, credits: '0'}
        bandwidth: 20 MB/s
        iops: '500'
      attach: [0, 0, 0, 0]
      offload: {cores: '1', clock: 2.5 GHz}
    scratch:
      disks: '1'
      disk: {io_size: 256k, capacity: 1 PB, transfer_rate: 20 MB/s, iops: '500'}
      controllers: '3'
      controller:
        burst: {rate: 200 MB/s, duration: 50 ms}
        bandwidth: 20 MB/s
        iops: '500'
database:
  release: '11.2'
  parameters: {db_file_multiblock_read_count: '4096', sort_area_size: 64k, sort_area_retained_size: '0',
    db_block_size: 16k, db_block_lru_latches: '8', sga_target: 200M, pga_aggregate_target: '0',
    parallel_max_servers: '0', parallel_min_servers: '4', parallel_adaptive_multi_user: false,
    optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      nodes: [0]
      striping: none
      stripe_size: 4M
      redundancy: mirror
      extents: dictionary
      initial: 16k
      next: 10M
      pctincrease: '0'
    other: {storage: scratch, striping: oracle, files: cooked, extents: temporary}
    temp:
      storage: scratch
      nodes: [0]
      striping: both
      stripe_size: 4M
      temp: true
      extents: dictionary
      initial: 16k
    redo: {storage: scratch, striping: asm, stripe_size: 64k, size: 256k, redo: true,
      extents: temporary, initial: 5M, next: 10M, pctincrease: '50'}
    undo: {storage: scratch, striping: oracle, stripe_size: '512', width: '1', files: cooked,
      undo: true, pctincrease: '0'}
  tables:
    big: {size: 10M, rows: '10486', row_size: '300'}
    middle: {size: 1.5M, rows: '31457', tablespace: other, compression: '3'}
    small: {size: '26214', rows: '131', tablespace: other}
  indexes:
    big_key: {table: big, key_size: '40', kind: bitmap}
    middle_key: {table: middle, local: true}
    small_key: {table: small, key_size: '40', kind: bitmap}
  consumer_groups:
    batch: {}
    online: {shares: '3'}
  io_calibration: {max_mbps: 1 GB/s, max_pmbps: 100 kB/s}
statements:
  q:
    plan:
    - union_all:
        branches:
        - - scan: {table: small, offload: false}
          - group_by:
              pushdown: false
              skew: {hot_key_share: 100%, zipf: '1', distinct_keys: '500'}
        - - index_range_scan: {row_size: '12', index: big_key, selectivity: '0', parallel: true,
              covering: true}
        - - scan: {table: small, granules: one, clustered: true}
          - sort: {local: true}
    - group_by: {cpu_time: 500 ms, pushdown: true}
    dop: '8'
    queuing: false
  r:
    plan:
    - scan: {index: big_key, selectivity: 1%, offload: false}
    - subquery:
        plan:
        - scan: {table: small, selectivity: 30%, serial: true}
    - hash_join:
        build:
        - scan: {table: middle, selectivity: 1%, granules: one}
        - redistribute: {distribution: range}
    dop: '1'
    instances: '2'
    queuing: true
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    statement: r
    repeat: '2'
    start: 1439 min
    deadline: 10 s
    target: {p50: 1 s, p99: 1 h}
    parameters: {_smm_px_max_size: '1', hash_join_enabled: false, always_anti_join: nested_loops,
      parallel_degree_policy: limited}
    temp_tablespace: other
  oltp: {statement: lookup, arrivals: 5000/s, duration: 10 ms}
max_utilization: {interconnect: '0'}
failures: {}
costs: {hash_probe: '1000', cache_block: '0', context_switch: '100000', enlist_server: '0'}

