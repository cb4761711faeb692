hardware:
  architecture: mpp
  nodes: 30
  cpu: {cores: 1, clock: 16 MHz} # the clock is a guess
  memory: 8M
  interconnect: {bandwidth: 2.8 MB/s, latency: 0.7 ms}
  storage:
    own: # the paper puts all 30 at 25 MB/s; rpm and seek are guesses for the period
      disk: {capacity: 330 MB, rpm: 3600, average_seek: 16 ms, transfer_rate: 0.83 MB/s, read_ahead: 45k}
database:
  release: "11.2" # for hash joins and read-ahead, which Gamma had
  parameters:
    db_block_size: 8k
    db_file_multiblock_read_count: 1
    sga_target: 2M
    workarea_size_policy: manual
    hash_area_size: 3500000 # the paper: 208 MB is twice the memory for hashing
    parallel_execution_message_size: 8192
    parallel_adaptive_multi_user: false
    parallel_min_servers: 2
  tablespaces: {users: {}, temp: {temp: true}}
  tables:
    a: {size: 208000000, rows: 1M, degree: 30}
    b: {size: 208000000, rows: 1M, degree: 30}
    small: {size: 20800000, rows: 100k, degree: 30}
costs: {read_depth: 1, process_memory: 100k, enlist_server: 128k, server_parse: 0} # 30 nodes start in 0.24 s
statements:
  scan_1: {plan: [{scan: {table: a, selectivity: 1%}}, redistribute, &store {create_table: {unrecoverable: true}}]}
  scan_10: {plan: [{scan: {table: a, selectivity: 10%}}, redistribute, *store]}
  join_small: {plan: [{scan: a}, {hash_join: {build: [{scan: small}], selectivity: 10%}}, *store]}
  join_select: # taken to select on both sides, since it beats join_small though it reads more
    plan: [&a {scan: {table: a, selectivity: 10%}}, {hash_join: {build: [&b {scan: {table: b, selectivity: 10%}}]}}, *store]
  local_small:
    plan: [{scan: a}, {hash_join: {build: [{scan: small}], selectivity: 10%, distribution: partition_wise}}, *store]
  local_select: {plan: [*a, {hash_join: {build: [*b], distribution: partition_wise}}, *store]}
variants:
  ten_million:
    database.tables.a: &big {size: 2080000000, rows: 10M}
    database.tables.b: *big
    database.tables.small: {size: 208000000, rows: 1M}

case:
  title: Gamma's scans and joins, at ten times the rows
  credit: David DeWitt and others, "The Gamma Database Machine Project" (IEEE TKDE, 1990)
  about: >-
    Thirty shared-nothing nodes, with results stored in the database. The joins fit in memory at a million rows and
    spill at ten million. The `local` joins need no redistribution.
  seen: shaped it
  fits: [{variant: [base]}]
  napkin: ten times the time
  cause: >-
    Only elapsed times are known, which do not say how much is CPU work. No fitted run spills, so the cost of spilling
    is not calibrated at all, and pqsim spills in larger requests than a machine that worked in 8 KB pages.
  columns: [statement, variant, elapsed_s, napkin]
  runs:
    - [scan_1, base, 8.16, 8.16]
    - [scan_10, base, 10.82, 10.82]
    - [join_small, base, 28.69, 28.69]
    - [join_select, base, 25.13, 25.13]
    - [local_small, base, 25.95, 25.95]
    - [local_select, base, 23.77, 23.77]
    - [scan_1, ten_million, 81.15, 81.6]
    - [scan_10, ten_million, 135.61, 108.2]
    - [join_small, ten_million, 438.9, 286.9]
    - [join_select, ten_million, 373.98, 251.3]
    - [local_small, ten_million, 426.25, 259.5]
    - [local_select, ten_million, 362.89, 237.7]
