hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '1', clock: 2.5 GHz, thread_yield: '0'}
  memory: 64G
  interconnect: {source: Nominal rate. Latency is a guess., bandwidth: 1.25 GB/s,
    latency: 50 us}
  adapter: {source: 'Ultra Wide SCSI, nominal rate.', bandwidth: 40 MB/s}
  storage:
    data:
      disks: '4'
      disk: {source: 'Seagate Cheetah 15K.5, second-hand from the OSTEP textbook;
          the rate is a guess from its 125 MB/s maximum.', capacity: 1 PB, transfer_rate: 100
          MB/s, rpm: '15000', average_seek: 4 ms}
      controllers: '2'
      controller: {source: '8GFC Fibre Channel, nominal rate.', bandwidth: 800 MB/s}
      multipath: true
    scratch:
      disks: '1'
      disk: {source: 'Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 6.5 GB/s,
        write_rate: 3.5 GB/s, latency: 80 us, iops: '900000', write_iops: '200000'}
      controllers: '3'
      controller:
        burst: {iops: '5000', duration: 1 h}
        bandwidth: 20 MB/s
        iops: '500'
      attach: [0]
      multipath: true
      offload: {cores: '2', clock: 2.5 GHz, rating: '1'}
database:
  release: '19'
  parameters: {db_file_multiblock_read_count: '16', _smm_max_size: '512', parallel_degree_policy: limited,
    parallel_min_time_threshold: '0', parallel_max_servers: '0', parallel_min_servers: '4',
    optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: both, redundancy: raid5, next: 64k, pctincrease: '0'}
    other:
      storage: scratch
      disks: [0]
      nodes: [0]
      striping: both
      next: 10M
    temp:
      storage: scratch
      nodes: [0]
      striping: oracle
      stripe_size: 1G
      temp: true
      pctincrease: '0'
    redo: {storage: data, striping: both, redo: true, extents: dictionary, next: 10M}
    undo:
      storage: scratch
      nodes: [0]
      striping: none
      undo: true
      extents: dictionary
      initial: 5M
      next: 10M
      pctincrease: '0'
  tables:
    big: {size: 2.5M, rows: '52429', compression: '3'}
    middle: {size: 384k, rows: '7864', row_size: '10', tablespace: other}
    small: {size: '6554', tablespace: other, degree: '5'}
  indexes:
    big_key: {table: big}
    middle_key: {table: middle, key_size: '4', tablespace: other, clustering: 50%,
      kind: bitmap}
    small_key: {table: small, distinct_keys: '2', local: true}
  consumer_groups:
    batch: {bypass_queue: true}
    online: {shares: '3'}
statements:
  q:
    cpu_clock: 1 GHz
    plan:
    - scan: {row_size: '1', table: small, passes: '0.3', granules: one, clustered: true}
    - aggregate: {}
    - group_by: {row_size: '16', groups: '1'}
    - filter: {selectivity: '0.0011444091796875'}
    - update: {cpu_time: 0 s, table: big}
    dop: '4'
  r:
    plan:
    - scan: {cpu_time: 500 ms, table: middle, granules: fixed}
    - subquery:
        cpu_time: 500 ms
        plan:
        - scan: {table: middle, passes: '2', clustered: true}
    - filter: {selectivity: '0.0011444091796875'}
    - update: {table: big}
    dop: manual
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1', r: '1'}
    arrivals: 1/min
    window: 00:01-00:03
    after: []
  job1:
    statement: r
    sessions: '2'
    target: {p50: 1 s, p95: 1 s}
    consumer_group: online
    retry: {after: 1 s, times: '2'}
  load:
    background: {cpu: 99%, throughput: 100 kB/s, tablespace: other}
    duration: 10 s
max_utilization: {controller: 70%}
failures: {}
costs: {send_row: '3100', context_switch: '100000', process_memory: 64k}

