hardware:
  cpu: {cores: 2, clock: 1.5 GHz}
  storage: # the drives are not named, so these are guesses for 2002
    md: {disks: 2, disk: {capacity: 80 GB, rpm: 7200, average_seek: 8.5 ms, transfer_rate: 40 MB/s}}
database:
  parameters: {db_file_multiblock_read_count: 16} # Linux 2.4 read 128k ahead
  tablespaces: {users: {striping: none, redundancy: mirror}}
  tables: {files: {size: 512M, rows: 1000}}
statements:
  read: {plan: [{scan: {table: files, granules: fixed}}, aggregate]} # a server with its own range stands for a thread

case:
  title: Sequential readers on a mirror, 1 to 8
  credit: a posting to the linux-kernel mailing list, 17 December 2002
  about: Tiobench reads a file for each thread from two SATA disks under Linux 2.4. Each time is 512 MB over the rate.
  napkin: the same rate for any number of readers
  fits: [{dop: [1]}]
  cause: >-
    The model reads all the streams from one copy of the mirror. Linux spreads them over both.
  columns: [dop, elapsed_s, napkin]
  runs:
    - [1, 13.26, 13.26]
    - [2, 19.54, 13.26]
    - [4, 22.28, 13.26]
    - [8, 23.79, 13.26]
