hardware: # the source does not say; this is a guess at an Exadata X8M with twelve cells
  cpu: {cores: 64, threads_per_core: 2, clock: 2.4 GHz}
  memory: 768G
  adapter: {bandwidth: 200 Gbit/s}
  storage:
    cells:
      disks: 48
      disk: {capacity: 6.4 TB, transfer_rate: 6 GB/s, latency: 100 us}
      controllers: 12
      controller: {bandwidth: 25 GB/s}
      offload: {cores: 32, clock: 2.3 GHz}
database:
  tablespaces: {users: {striping: asm, stripe_size: 4M}}
  tables:
    lineorder: {size: 184G, rows: 6G, compression: 4}
    part: {size: 50M, rows: 2M, compression: 4}
    supplier: {size: 100M, rows: 2M, compression: 2}
    dates: {size: 256k, rows: 2556}
statements:
  star:
    plan:
      - scan: {table: lineorder, row_size: 24}
      - hash_join:
          build: [{scan: {table: part, selectivity: 0.8%, row_size: 16}}]
          selectivity: 0.8%
          distribution: broadcast
          bloom_filter: true
      - hash_join:
          build: [{scan: {table: supplier, selectivity: 20%, row_size: 6}}]
          selectivity: 20%
          distribution: broadcast
      - hash_join: {build: [{scan: {table: dates, row_size: 12}}], distribution: broadcast}
      - group_by: {groups: 56}

case:
  title: Oracle Autonomous star join, 1 to 64 OCPUs
  credit: Oracle Japan, "OCI Tutorials", Autonomous Database 203
  about: Query 2.2 of the Star Schema Benchmark on six billion rows. The DOP is taken to be the number of OCPUs.
  seen: shaped it
  parallelism: dop
  fits: [{dop: [1, 4]}]
  cause: >-
    The run at DOP 4 is only 3.3 times as quick as the serial one, which the fit takes for serial work, as Amdahl's law
    does. The later runs show that there is far less. The service's real DOP and its share of the storage are not
    stated.
  columns: [dop, elapsed_s]
  runs:
    - [1, 90.11]
    - [2, 58.209]
    - [4, 27.212]
    - [8, 12.698]
    - [16, 8.113]
    - [32, 5.324]
    - [64, 5.102]
