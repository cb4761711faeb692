hardware:
  cpu: {cores: 2, clock: 150 MHz}
  adapter: {bandwidth: 35 MB/s} # the source says that the host carried a little over 30
  storage: # the drive's figures are unverified data-sheet values
    md: {disks: 4, disk: {capacity: 4.5 GB, rpm: 7200, average_seek: 7.5 ms, transfer_rate: 11 MB/s}}
database:
  parameters: {db_block_size: 4k, db_file_multiblock_read_count: 32}
  tablespaces: {users: {redundancy: raid5}}
  tables: {file: {size: 1G, rows: 1000}}
statements:
  read: {cpu_factor: 0.3, plan: [{scan: file}, aggregate]} # a guess: reading a file takes less CPU than a table scan

case:
  title: One reader on RAID 5, by chunk size
  credit: The Linux Documentation Project, "The Software-RAID HOWTO"
  about: Bonnie reads a file of 1 GiB from four IBM Ultrastar 9ES under Linux 2.2. Each time is the size over the rate.
  napkin: the same rate with any chunk
  fits: [{database.tablespaces.users.stripe_size: [32k]}]
  cause: >-
    The model merges a request's chunks on each disk into one command, so the chunk size makes no difference to one
    reader. On Linux 2.2 it did.
  columns: [database.tablespaces.users.stripe_size, elapsed_s, napkin]
  runs:
    - [8k, 77.82, 56.0]
    - [32k, 56.0, 56.0]
