hardware:
  architecture: smp
  nodes: '1'
  cpu: {cores: '2', clock: 200 MHz}
  memory: 256M
  adapter: {io_size: 16k, bandwidth: 20 MB/s, iops: '500'}
  storage:
    data:
      disks: '6'
      disk:
        io_size: 16k
        burst: {rate: 200 MB/s, duration: 50 ms}
        capacity: 1 PB
        transfer_rate: 20 MB/s
        iops: '500'
      controllers: '3'
      multipath: true
    scratch:
      disks: '3'
      disk: {source: 'Samsung PM893 SATA SSD, the maker''s figures at second hand.
          Latency and capacity are guesses.', capacity: 1 PB, transfer_rate: 550 MB/s,
        write_rate: 520 MB/s, latency: 120 us, iops: '98000', write_iops: '30000'}
      controllers: '2'
      multipath: true
database:
  release: '7.1'
  parameters: {sort_read_fac: '1', db_block_size: 16k, db_writer_processes: '2', parallel_max_servers: '64',
    recovery_parallelism: '4', optimizer_mode: all_rows}
  tablespaces:
    users:
      storage: data
      disks: [5, 0, 2, 3, 4, 1]
      striping: os
      stripe_size: 64k
      width: '6'
      redundancy: mirror
      files: cooked
    other: {storage: scratch, striping: oracle, width: '3', files: cooked, next: 10M}
    temp:
      storage: scratch
      disks: 1..2
      nodes: [0]
      striping: oracle
      stripe_size: 4M
      files: cooked
      temp: true
      initial: 16k
    redo: {storage: data, striping: both, width: '1', files: cooked, redo: true, pctincrease: '0'}
  tables:
    big: {size: 125000M, rows: 655.36M, instances: default}
    middle: {size: 18750M, rows: '98304000', row_size: '300', partitions: '4'}
    small: {size: 312.5M, rows: '1638400', tablespace: other}
  indexes:
    big_key: {table: big, tablespace: other, clustering: 50%}
    middle_key: {table: middle, clustering: 100%}
    small_key: {table: small, tablespace: other}
  consumer_groups: {}
statements:
  q:
    plan:
    - index_lookup: {index: small_key, latest: 1%}
    - redistribute: {}
    - filter: {selectivity: '2.288818359375e-08'}
    - insert: {table: middle}
    serial_share: 5%
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '1'}
workload: {}
max_utilization: {}
failures: {}
costs: {aggregate: '0', load_row: '0', server_start: 2 s}

