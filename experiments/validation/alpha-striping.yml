extends: alpha.yml
hardware:
  storage: {set: {disks: 36, controllers: 9}}
database:
  tables: {file: {size: 1000000000, rows: 1000}}
statements:
  read: {plan: [{scan: file}, aggregate]}

case:
  title: A 36-disk stripe set, from one disk's rate
  credit: Chris Nyberg and others, "AlphaSort" (1994)
  about: The time to read a gigabyte at the 64 MB/s that was measured. One disk gave 1.8 MB/s.
  seen: shaped it
  napkin: 36 times one disk's rate
  columns: [statement, elapsed_s, napkin]
  runs:
    - [read, 15.6, 15.43]
