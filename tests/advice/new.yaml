description: A well-tuned 19c server that joins two tables
hardware:
  cpu: {cores: 4, clock: 2.5 GHz}
  memory: 64G
  storage:
    flash: {disks: 4, disk: {capacity: 2 TB, latency: 90 us, transfer_rate: 1 GB/s, write_rate: 200 MB/s}}
database:
  release: "19"
  parameters: {sga_target: 8G, pga_aggregate_target: 24G, parallel_max_servers: 64}
  tablespaces:
    users: {striping: asm, redundancy: mirror}
    temp: {striping: asm, redundancy: mirror, temp: true}
  tables:
    sales: {size: 40G, rows: 400M}
    customers: {size: 1G, rows: 10M}
statements:
  report:
    dop: 4
    plan:
      - scan: {table: sales, row_size: 40}
      - hash_join: {build: [{scan: {table: customers, row_size: 40}}], distribution: broadcast}
      - aggregate
