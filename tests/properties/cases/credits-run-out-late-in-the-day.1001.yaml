hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '1', clock: 2.5 GHz}
  memory: 64G
  adapter:
    source: Baseline EBS limits in the Amazon EC2 User Guide of June 2023. That it
      bursts to the 8xlarge's limits, and for 30 minutes, is a guess.
    io_size: 256k
    burst: {rate: 1.25 GB/s, iops: '40000', duration: 30 min}
    bandwidth: 312.5 MB/s
    iops: '12000'
  storage:
    data:
      disks: '4'
      disk:
        io_size: 256k
        burst: {rate: 200 MB/s, duration: 50 ms, credits: '0'}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '2'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
    scratch:
      disks: '1'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '3'
      controller:
        burst: {iops: '5000', duration: 1 h, credits: '0'}
        bandwidth: 20 MB/s
        iops: '500'
      multipath: true
database:
  release: '23'
  parameters: {workarea_size_policy: auto, sort_area_size: 64k, hash_area_size: 100k,
    _smm_max_size: '512', _smm_px_max_size: '1', disk_asynch_io: false, parallel_max_servers: '5',
    parallel_adaptive_multi_user: false, optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      disks: [0]
      nodes: [0]
      striping: none
      files: cooked
    other:
      storage: scratch
      disks: [0]
      striping: oracle
      initial: 16k
    temp:
      storage: data
      nodes: [0]
      striping: both
      width: '4'
      redundancy: raid5
      temp: true
    undo: {storage: data, striping: none, width: '4', undo: true, next: 64k}
  tables:
    big: {size: 640k, rows: '13107', tablespace: other}
    middle: {size: 96k, rows: '98', tablespace: other, cache: true}
    small: {size: '1638', rows: '2'}
  indexes:
    big_key: {table: big, local: true}
    middle_key: {table: middle, kind: bitmap}
    small_key: {table: small, clustering: 50%, distinct_keys: '1'}
  consumer_groups:
    batch: {degree_limit: '1', queue_timeout: 100 ms, bypass_queue: true}
    online: {shares: '3'}
statements:
  q:
    plan:
    - index_lookup: {index: small_key}
    - create_table: {cpu_time: 0 s, tablespace: other}
    dop: '4'
    work_area: 200k
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    statement: q
    repeat: '2'
    start: '23:59'
    temp_tablespace: other
    retry: {after: 1 s, times: '2'}
  job1:
    statement: q
    arrivals: 10/s
    repeat: '3'
    after: [job0]
    deadline: 24 h
    hold_cursor: 1 s
max_utilization: {}
failures: {}
costs: {block_byte: '3.2', send_row: '500', extent: 1 s}

