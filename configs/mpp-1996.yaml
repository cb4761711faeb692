# An illustration of its period, not a particular product. `pqsim init --list` has the parts.
description: A mid-1990s shared-nothing MPP under Oracle 7.3 joins two tables

hardware:
  architecture: mpp
  nodes: 16
  cpu: {cores: 1, clock: 66 MHz}
  memory: 256M
  interconnect: switch-1996
  storage:                         # every node has its own copy of each group
    data:
      disks: 4
      disk: hp-c3323a
      controller: fast-wide-scsi
    scratch:
      disks: 2
      disk: hp-c3323a
      controller: fast-scsi

database:
  release: "7.3"
  parameters:                      # for each instance
    db_block_size: 8k
    db_file_multiblock_read_count: 8
    sort_area_size: 4M
    hash_area_size: 8M
    sort_direct_writes: true
    parallel_max_servers: 16
  tablespaces:
    users: {storage: data, striping: oracle}     # a datafile on each disk, so that servers can read their own node's
    temp: {storage: scratch, striping: oracle, temp: true}
  tables:
    till_lines: {size: 8G, rows: 80M}
    products: {size: 60M, rows: 400k}
    stores: {size: 1M, rows: 800}

statements:
  takings_by_brand:
    dop: 32                        # over all nodes: two scanners on each
    plan:
      - scan: {table: till_lines, selectivity: 20%, row_size: 24}
      - hash_join: {build: [{scan: {table: products, row_size: 32}}]}
      - group_by: {groups: 2000}
