hardware:
  architecture: mpp
  nodes: '4'
  cpu: {cores: '16', clock: 200 MHz, turbo: 100%}
  node_slowdowns: ['1', '3']
  memory: 1G
  storage:
    data:
      disks: '1'
      disk: {source: 'EBS gp3 with its included limits, from the Amazon EC2 User Guide
          of June 2023. Latency is a guess.', io_size: 256k, capacity: 1 PB, transfer_rate: 125
          MiB/s, latency: 2 ms, iops: '3000'}
      controllers: '3'
      controller: {io_size: 256k, bandwidth: 20 MB/s, iops: '500'}
    scratch:
      disks: '1'
      disk: {source: DEC RZ26. Mechanics from DiskSim's model of the drive; rate as
          measured in 1993 for the AlphaSort paper., capacity: 1 PB, transfer_rate: 1.8
          MB/s, write_rate: 1 MB/s, rpm: '5360', average_seek: 10.5 ms, track_seek: 1.01
          ms, full_seek: 19.1 ms}
      controllers: '3'
      controller:
        io_size: 256k
        burst: {iops: '5000', duration: 1 h}
        bandwidth: 20 MB/s
        iops: '500'
      attach: blocks
      local: true
database:
  release: '7.3'
  parameters: {db_file_multiblock_read_count: '4', sort_area_size: 1M, hash_area_size: 1k,
    sort_write_buffer_size: 64k, compatible: 7.1.3, processes: '25', parallel_max_servers: '64'}
  tablespaces:
    users:
      storage: data
      disks: [0]
      striping: oracle
      stripe_size: 1G
      initial: 5M
    other:
      storage: scratch
      nodes: [3]
      striping: oracle
      width: '1'
      extents: dictionary
      initial: 5M
      pctincrease: '0'
    undo: {storage: scratch, striping: oracle, stripe_size: 4M, width: '1', undo: true,
      next: 64k}
  tables:
    big: {size: 1.25M, rows: '6554', degree: '5', instances: '2'}
    middle: {size: 192k, instances: default}
    small: {size: '3277', cache: true}
  indexes:
    big_key: {table: big, clustering: 50%, kind: bitmap}
    middle_key: {table: middle, clustering: 50%, local: true}
    small_key: {table: small, tablespace: other, clustering: 50%}
  consumer_groups: {}
statements:
  q:
    plan:
    - union_all:
        branches:
        - - union_all:
              branches:
              - - scan: {table: big, selectivity: '0'}
          - filter: {selectivity: '0.002288818359375'}
          - not_in: {table: small}
          - hash_join:
              cpu_time: 500 ms
              build:
              - scan: {table: big, granules: one, clustered: true}
              skew: {}
              fanout: '2'
    - hash_join:
        build:
        - scan: {table: middle, granules: fixed, serial: true}
        selectivity: 20%
    - hash_join:
        cpu_time: 500 ms
        build:
        - scan: {table: small}
        distribution: partition_wise
        selectivity: 20%
        fanout: '2'
    dop: default
  r:
    plan:
    - scan: {row_size: '1', table: small, granules: one}
    - hash_join:
        row_size: '30'
        build:
        - scan: {row_size: '8', index: small_key, clustered: true}
        - hash_join:
            row_size: '30'
            build:
            - scan: {table: big}
        - hash_join:
            build:
            - scan: {row_size: '8', table: big, granules: one}
            selectivity: 20%
            anti: true
    - sort:
        skew: {hot_key_share: 100%, zipf: '1', distinct_keys: '1'}
    dop: '3'
    imported: true
    serial_time: 1 s
  lookup:
    plan:
    - index_lookup: {index: big_key, rows: '3'}
workload:
  job0:
    mix: {q: '1', r: '1'}
    repeat: '2'
    nodes: [3]
    parameters: {sort_area_size: 64k, sort_write_buffers: '4'}
max_utilization: {interconnect: 70%}
failures: {}
costs: {decompress: '3400', change_row: '170000', temp_read_ahead: false}

