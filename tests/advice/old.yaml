description: A well-tuned Oracle 7 machine that totals a table
hardware:
  cpu: {cores: 4, clock: 200 MHz}
  memory: 256M
  storage:
    data:
      disks: 8
      disk: &disk {capacity: 4 GB, rpm: 7200, average_seek: 9 ms, transfer_rate: 7 MB/s}
      controllers: 4
      controller: {bandwidth: 20 MB/s}
    scratch: {disks: 4, disk: *disk}
database:
  release: "7.3"
  parameters:
    db_block_size: 8k
    db_file_multiblock_read_count: 8
    sort_area_size: 8M
    sort_direct_writes: true
    parallel_max_servers: 256
    parallel_min_servers: 16
  tablespaces:
    users: {storage: data, striping: oracle}
    temp: {storage: scratch, striping: oracle, temp: true}
  tables:
    sales: {size: 2G, rows: 8M}
statements:
  report: {dop: 8, plan: [{scan: sales}, aggregate]}
