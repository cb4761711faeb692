hardware: # the source states the cores, the memory and InfiniBand; the rest are guesses for the Exadata of its day
  architecture: cluster
  cpu: {cores: 8, clock: 2.66 GHz}
  memory: 32G
  interconnect: {bandwidth: 16 Gbit/s, latency: 50 us}
  storage:
    cells:
      disks: 168
      disk: {capacity: 450 GB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 110 MB/s}
      controllers: 14
      controller: {bandwidth: 1 GB/s}
database:
  release: "11.2" # really 11.1.0.7
  parameters:
    sga_target: 6G
    pga_aggregate_target: 12G
    parallel_min_servers: 64
    parallel_max_servers: 128
    parallel_adaptive_multi_user: false
  tablespaces:
    users: {striping: asm, stripe_size: 4M}
    temp: {striping: asm, stripe_size: 4M, temp: true}
  tables:
    sales: {size: 29.1G, rows: 468131275}
statements:
  join: # rows, widths and CPU samples as in the report from one node
    dop: 16
    plan:
      - scan: {table: sales, row_size: 50, cpu_time: 64 s}
      - hash_join: {build: [{scan: {table: sales, row_size: 38, cpu_time: 58 s}}], cpu_time: 761 s}
      - aggregate: {cpu_time: 195 s}

case:
  title: Oracle RAC hash join on 1 to 8 nodes
  credit: 'Greg Rahn, "Oracle Parallel Execution: Interconnect Myths And Misunderstandings" (2009)'
  about: A self-join of 468 million rows at DOP 16 that spills, with the totals of its SQL Monitor reports.
  seen: shaped it
  parallelism: hardware.nodes
  fits:
    - {hardware.nodes: [1, 2]}
    - {hardware.nodes: [1, 2, 4]}
  cause: >-
    At one and two nodes the real join took longer than its CPU time and I/O waits explain: no node gave it more than
    about 4.8 of its 8 cores. The fit can put that only in the storage, which more nodes do not relieve. On four nodes
    the servers also waited up to 21 s for other instances' blocks, which pqsim does not model.
  columns: [hardware.nodes, elapsed_s, cpu_s, temp_written_bytes, io_wait_s, unmodelled_wait_s, node_cpu_s]
  runs:
    - [1, 294, 1420, 47450677248, 1422, 3.3, 1421]
    - [2, 235, 1812, 43301863424, 1078, 3.4, 744 1067]
    - [4, 180, 1639, 38693650432, 922, 21.5, 372 485 408 374]
    - [8, 136, 1543, 38693650432, 879, 0, 0] # too few servers on a node to compare the nodes
