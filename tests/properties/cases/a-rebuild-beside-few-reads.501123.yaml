hardware:
  architecture: smp
  nodes: 1
  cpu: {cores: 16, threads_per_core: 4, clock: 200 MHz, turbo: 20%}
  memory: 1G
  interconnect: {source: Nominal rate. Latency is a guess., bandwidth: 12.5 MB/s, latency: 500 us}
  storage:
    data:
      disks: 3
      disk: {capacity: 1 PB, transfer_rate: 5 MB/s}
      controllers: 2
      controller:
        io_size: 16k
        burst: {iops: 5000, duration: 50 ms}
        bandwidth: 20 MB/s
        iops: 500
    scratch:
      disks: 3
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide of June 2023. Latency is a guess.',
        io_size: 256k, capacity: 1 PB, transfer_rate: 125 MiB/s, latency: 2 ms, iops: 3000}
      controllers: 3
      attach: blocks
      multipath: true
database:
  release: 7.1
  parameters: {sort_area_retained_size: 32k, db_writer_processes: 2, disk_asynch_io: false, parallel_max_servers: 5}
  tablespaces:
    users: {storage: data, striping: oracle, width: 3, files: cooked}
    other:
      storage: scratch
      nodes: [0]
      striping: none
      redundancy: mirror
      files: cooked
      initial: 5M
      pctincrease: 0
    temp:
      storage: data
      disks: [0, 2, 1]
      nodes: [0]
      striping: os
      temp: true
      next: 64k
  tables:
    big: {size: 7812.5M, rows: 163.84M, instances: 2, partitions: 4}
    middle: {size: 1228800000, instances: default}
    small: {size: 20000k, rows: 409600, degree: 5}
  indexes:
    big_key: {table: big, key_size: 4, tablespace: other}
    middle_key: {table: middle, key_size: 40, tablespace: other, clustering: 50%, local: true}
    small_key: {table: small, tablespace: other, local: true}
  consumer_groups: {}
statements:
  q:
    plan:
    - recover: {redo: 1}
    dop: 8
    instances: 1
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: 1}
workload:
  job0:
    mix: {q: 1}
    sessions: 2
    think_time: 5 s
    duration: 5 s
    after: []
    target: {mean: 0 s, p99: 1 h, throughput: 1/s}
    nodes: [0]
max_utilization: {cpu: 70%}
failures:
  failed_disks: [scratch.disk0]
  rebuild_rate: 10 GB/s
costs: {block_byte: 3.2, remote_message: 700000, process_memory: 100M, hash_entry: 40}
