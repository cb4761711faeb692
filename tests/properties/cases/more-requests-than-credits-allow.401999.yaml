hardware:
  architecture: smp
  nodes: 1
  cpu: {cores: 1, clock: 200 MHz}
  memory: 32M
  storage:
    data:
      disks: 3
      disk:
        io_size: 256k
        burst: {rate: 200 MB/s, iops: 5000, duration: 1 h}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: 500
      controllers: 3
      multipath: true
    scratch:
      disks: 6
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide of June 2023. Latency is a guess.',
        io_size: 256k, capacity: 1 PB, transfer_rate: 125 MiB/s, latency: 2 ms, iops: 3000}
      controllers: 3
      multipath: true
database:
  release: 7.1
  parameters: {db_file_multiblock_read_count: 4, compatible: 7.1.3, db_block_size: 512, disk_asynch_io: false, filesystemio_options: none,
    parallel_max_servers: 12, parallel_min_servers: 4, parallel_server_idle_time: 0, parallel_default_scansize: 5000}
  tablespaces:
    users:
      storage: data
      nodes: [0]
      striping: asm
      width: 3
      initial: 5M
      pctincrease: 0
    other:
      storage: scratch
      nodes: [0]
      striping: oracle
      width: 6
      redundancy: triple
      files: cooked
      initial: 16k
      next: 64k
    temp:
      storage: data
      nodes: [0]
      striping: oracle
      width: 1
      redundancy: mirror
      temp: true
  tables:
    big: {size: 7812.5M, rows: 40.96M, row_size: 300, tablespace: other, cache: true}
    middle: {size: 1228800000, rows: 24576000}
    small:
      size: 20000k
      rows: 409600
      partitions: [1.0e-06, 1.0]
  indexes:
    big_key: {table: big, tablespace: other, clustering: 50%}
    middle_key: {table: middle, clustering: 50%, local: true}
    small_key: {table: small, distinct_keys: 2}
  consumer_groups: {}
statements:
  q:
    plan:
    - scan: {table: middle, granules: fixed}
    - sort:
        skew: {zipf: 1}
    - sort: {}
    cpu_factor: 0.01
  r:
    plan:
    - index_range_scan: {cpu_time: 0 s, index: middle_key, selectivity: '3.662109375e-07', parallel: true}
    - merge_join:
        row_size: 30
        build:
        - scan: {cpu_time: 0 s, row_size: 8, table: big, granules: one}
        - merge_join:
            row_size: 30
            build:
            - scan: {cpu_time: 0 s, table: big, selectivity: 1%, granules: one}
            fanout: 2
        skew: {}
    - sort: {cpu_time: 500 ms, local: true}
    - create_index: {index: big_key}
    dop: 3
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload:
  job0:
    mix: {q: 1, r: 1}
    arrivals: 1/min
    window: 00:01-00:03
    deadline: 10 s
    target: {p95: 1 s, throughput: 1/s}
    nodes: [0]
  job1:
    statement: q
    arrivals: 10/s
    repeat: 3
    target: {mean: 0 s, p99: 1 h, throughput: 1/s}
    nodes: [0]
max_utilization: {controller: 70%}
failures: {}
costs: {context_switch: 100000}
