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
  parallelism: hardware.nodes
  bars: [15%, 10%]
  fits:
    - {hardware.nodes: [1, 2]}
    - {hardware.nodes: [1, 2, 4]}
  cause: >-
    The reports from one and two nodes show that a node never gave the join more than about 4.8 of its 8 cores, that
    each instance brought its own work-area memory, that temp was read one request at a time, and that one node took
    43% more CPU time than the other for like work. pqsim models those. But Oracle's I/O wait also holds the wait for
    a CPU after each read, which shrinks as nodes are added, and the fit takes all of it for slow disks. So pqsim
    levels off at four nodes, and the real join did not. The slow node had also recovered by the run on eight. The fit
    on three runs is the worse one: its search stops at costly messages and slow disks, and matches even its own runs
    poorly.
  columns: [hardware.nodes, elapsed_s, cpu_s, temp_written_bytes, io_wait_s, unmodelled_wait_s, node_cpu_s]
  runs:
    - [1, 294, 1420, 47450677248, 1422, 3.3, 1421]
    - [2, 235, 1812, 43301863424, 1078, 3.4, 744 1067]
    - [4, 180, 1639, 38693650432, 922, 21.5, 372 485 408 374]
    - [8, 136, 1543, 38693650432, 879, 0, 0] # too few servers on a node to compare the nodes
