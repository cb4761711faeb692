# An illustration of its period, not a particular product. `pqsim init --list` has the parts.
description: A mid-1990s shared-disk cluster under Oracle 7.3 Parallel Server groups a large table

hardware:
  architecture: cluster
  nodes: 2
  cpu: {cores: 4, clock: 167 MHz}
  memory: 512M
  interconnect: fast-ethernet      # carries every row that changes node
  storage:                         # both nodes reach every disk
    data:
      disks: 12
      disk: barracuda-4lp
      controllers: 4
      controller: fast-wide-scsi
    scratch:
      disks: 4
      disk: barracuda-4lp
      controllers: 2
      controller: fast-wide-scsi

database:
  release: "7.3"
  parameters:                      # for each instance
    db_block_size: 8k
    db_file_multiblock_read_count: 8
    sort_area_size: 4M
    hash_area_size: 8M
    sort_direct_writes: true
    parallel_max_servers: 32
  tablespaces:
    users: {storage: data, striping: os, stripe_size: 64k}
    temp: {storage: scratch, striping: oracle, temp: true}
  tables:
    postings: {size: 1800M, rows: 15M}
    accounts: {size: 150M, rows: 750k}
    branches: {size: 1M, rows: 400}

statements:
  balances:
    dop: 8                         # over both nodes
    plan:
      - scan: {table: postings, selectivity: 50%, row_size: 24}
      - group_by: {groups: 750k}
