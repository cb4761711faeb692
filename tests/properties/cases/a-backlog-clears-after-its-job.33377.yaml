hardware:
  architecture: cluster
  nodes: '3'
  cpu: {cores: '16', clock: 200 MHz}
  memory: 32M
  adapter: {source: 'Ultra Wide SCSI, nominal rate.', bandwidth: 40 MB/s}
  storage:
    data:
      disks: '4'
      disk: {source: 'Samsung PM9A3 U.2 NVMe SSD, launch figures as reported by heise.de.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 6.5 GB/s,
        write_rate: 3.5 GB/s, latency: 80 us, iops: '900000', write_iops: '200000'}
      controllers: '1'
      controller: {io_size: 256k, bandwidth: 20 MB/s, iops: '500'}
      attach: [0, 0, 0, 0]
    scratch:
      disks: '1'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '3'
      controller: {source: 'Fast Wide SCSI, nominal rate.', bandwidth: 20 MB/s}
      attach: blocks
database:
  release: '7.3'
  parameters: {db_file_multiblock_read_count: '4', hash_area_size: 8M, sort_read_fac: '8',
    hash_join_enabled: false, filesystemio_options: asynch, parallel_max_servers: '64',
    optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      disks: [1, 0, 2, 3]
      nodes: [2]
      striping: asm
      next: 64k
      pctincrease: '0'
    other:
      storage: scratch
      nodes: [0]
      striping: both
      files: cooked
      extents: dictionary
      initial: 16k
      pctincrease: '0'
    temp:
      storage: scratch
      nodes: [2]
      striping: oracle
      temp: true
    redo: {storage: data, striping: none, stripe_size: 8k, redo: true}
    undo: {storage: data, striping: asm, stripe_size: 4M, width: '1', undo: true,
      extents: dictionary}
  tables:
    big:
      size: 80k
      rows: '1638'
      degree: '2'
      partitions: [1.0, 1.0, 10.0]
    middle:
      size: 12k
      rows: '12'
      degree: default
      partitions: [1.0, 1.0, 10.0]
    small: {size: '205', rows: '0', row_size: '10', tablespace: other, degree: '2'}
  indexes:
    big_key: {table: big, clustering: 50%, distinct_keys: '1'}
    middle_key: {table: middle, distinct_keys: '2'}
    small_key: {table: small, key_size: '4', tablespace: other, clustering: 100%,
      distinct_keys: '2', local: true}
  consumer_groups: {}
statements:
  q:
    plan:
    - scan: {table: big, partitions: '1', granules: one}
    - filter: {selectivity: '0.03662109375'}
    - nested_loops: {table: big}
    dop: '30'
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload:
  job0:
    mix: {q: '1'}
    repeat: '2'
    start: 5 s
    after: []
    deadline: 10 s
    temp_tablespace: other
  oltp: {statement: lookup, arrivals: 5000/s, duration: 10 ms}
  load:
    background: {throughput: 100 kB/s}
    duration: 10 s
max_utilization: {}
failures: {}
costs: {block: '0', block_byte: '0', row: '0', filter: '0', decompress: '0', compress: '0',
  aggregate: '0', compare: '0', hash_build: '0', hash_probe: '0', send_row: '0', copy_byte: '0',
  message: '0', remote_message: '0', fetch_row: '0', io: '0', cache_block: '0', latch: '0',
  change_row: '0', load_row: '0', context_switch: '0', granule: '0', call: '0', enlist_server: '0',
  server_parse: '0', connect: '0', extent: 0 s, read_depth: '1', row_overhead: '0'}

