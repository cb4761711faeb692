hardware:
  architecture: mpp
  nodes: '4'
  cpu: {cores: '2', clock: 2.5 GHz, turbo: 20%, other_load: 20%}
  node_slowdowns: ['1', '3']
  memory: 300M
  storage:
    data:
      disks: '6'
      disk: {source: 'Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 6.5 GB/s,
        write_rate: 3.5 GB/s, latency: 80 us, iops: '900000', write_iops: '200000'}
      controllers: '1'
      offload: {cores: '4', clock: 2.5 GHz}
    scratch:
      disks: '4'
      disk:
        io_size: 16k
        burst: {rate: 200 MB/s, iops: '5000', duration: 1 h, credits: '0'}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '1'
      attach: blocks
      local: true
database:
  release: '23'
  parameters: {_smm_max_size: '512', parallel_min_percent: '50', db_block_size: 4k,
    pga_aggregate_target: 1G, parallel_max_servers: '0', parallel_servers_target: '4',
    parallel_adaptive_multi_user: false, parallel_execution_message_size: '100', optimizer_mode: all_rows}
  tablespaces:
    users: {storage: data, striping: asm}
    other: {storage: scratch, striping: both, files: cooked, extents: dictionary}
    temp: {storage: data, striping: both, width: '6', redundancy: triple, temp: true}
    redo:
      storage: scratch
      nodes: [0]
      striping: asm
      stripe_size: 8k
      redo: true
      extents: dictionary
    undo: {storage: scratch, striping: os, undo: true}
  tables:
    big: {size: 250M}
    middle:
      size: 37.5M
      partitions: [1.0, 1.0, 10.0]
    small:
      size: 640k
      rows: '655'
      row_size: '10'
      tablespace: other
      compression: '3'
      partitions: [1.0, 1.0, 10.0]
  indexes:
    big_key: {table: big}
    middle_key: {table: middle}
    small_key: {table: small, clustering: 50%}
  consumer_groups:
    batch: {degree_limit: '2', server_limit: 50%, timeout_action: run}
    online: {shares: '3'}
  io_calibration: {max_pmbps: 100 kB/s}
statements:
  q:
    plan:
    - scan: {row_size: '1', index: middle_key}
    - merge_join:
        cpu_time: 500 ms
        row_size: '30'
        build:
        - scan: {table: middle, selectivity: 30%, partitions: '2'}
        - redistribute: {}
        distribution: replicate
        selectivity: 20%
  r:
    plan:
    - scan: {table: small, partitions: '1', clustered: true, offload: false}
    dop: '2'
    serial_share: 5%
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    statement: r
    repeat: '2'
    start: 1439 min
    deadline: 0 s
    target: {}
  oltp: {statement: lookup, arrivals: 2/s}
max_utilization: {}
failures: {}
costs: {compress: '10000', remote_message: '0', io: '100000', call: 1M, extent: 0
    s, read_depth: '1', hash_entry: '40'}

