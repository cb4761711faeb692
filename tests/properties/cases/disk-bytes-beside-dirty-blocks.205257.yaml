hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '2', clock: 200 MHz, core_factor: '0.5'}
  memory: 256M
  adapter: {source: 'Ultra Wide SCSI, nominal rate.', bandwidth: 40 MB/s}
  storage:
    data:
      disks: '1'
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: '3'
    scratch:
      disks: '1'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '1'
      controller: {source: 'Fast Wide SCSI, nominal rate.', bandwidth: 20 MB/s, write_cache: 32M,
        cache_latency: 0 s}
database:
  release: '7.1'
  parameters: {sort_area_size: 1k, parallel_min_servers: '4', parallel_server_idle_time: '0',
    parallel_default_max_scans: '1', recovery_parallelism: '4'}
  tablespaces:
    users: {storage: data, striping: asm}
    other: {storage: scratch, striping: none, pctincrease: '0'}
    temp: {storage: scratch, striping: both, stripe_size: 100k, width: '1', temp: true,
      pctincrease: '0'}
  tables:
    big: {size: '1', rows: '0', instances: default}
    middle: {size: 192k, rows: '3932', instances: '2'}
    small: {size: '3277', rows: '3', tablespace: other, degree: '2', partitions: '4'}
  indexes:
    big_key: {table: big, tablespace: other}
    middle_key: {table: middle}
    small_key: {table: small, tablespace: other}
  consumer_groups: {}
statements:
  q:
    plan:
    - scan: {row_size: '8', index: big_key}
    - sort:
        skew: {distinct_keys: '1'}
    - merge_join:
        build:
        - scan: {table: big}
        - merge_join:
            row_size: '30'
            build:
            - scan: {row_size: '1', index: middle_key, clustered: true}
            skew: {hot_key_share: 30%, zipf: '8'}
            selectivity: '0'
        - merge_join:
            row_size: '30'
            build:
            - scan: {index: middle_key}
            distribution: broadcast
            selectivity: '0'
            fanout: '2'
        fanout: '2'
    dop: '8'
  r:
    plan:
    - scan: {index: middle_key, selectivity: 1%}
    - aggregate: {}
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    statement: q
    sessions: '1'
    target: {p50: 1 s}
max_utilization: {}
failures: {}
costs: {row: '0', hash_probe: '0', call: '0', row_overhead: '100', hash_row: '50'}

