extends: alpha.yml
database:
  tables: {input: {size: 100000000, rows: 1M}}
statements:
  sort: {plan: [{scan: input}, sort, {create_table: {unrecoverable: true}}]}
variants: # every disk is taken to hold both input and output
  7000_3cpu: {dop: 3, hardware.cpu: {cores: 3}, hardware.storage.set: {disks: 28, controllers: 7}}
  4000_2cpu: # the mean rate of 12 RZ28 and 6 IPI disks
    dop: 2
    hardware.cpu: {cores: 2, clock: 160 MHz}
    hardware.storage.set: {disks: 18, controllers: 7, disk: {transfer_rate: 5 MB/s}}
  7000_1cpu: # the RZ74's rate is unknown: halfway between the RZ26 and the RZ28
    hardware.storage.set: {disks: 16, controllers: 6, disk: {transfer_rate: 2.9 MB/s}}
  4000_1cpu: {hardware.cpu: {clock: 160 MHz}, hardware.memory: 384M, hardware.storage.set: {disks: 12, controllers: 4}}
  3000_1cpu: {hardware.cpu: {clock: 152 MHz}, hardware.storage.set: {disks: 10, controllers: 5}}

case:
  title: One sort on five machines
  credit: Chris Nyberg and others, "AlphaSort" (1994)
  about: A million 100-byte records sorted from disk to disk, by a sort program and not a database.
  seen: shaped it
  fits: [{variant: [7000_3cpu, 4000_1cpu]}]
  cause: >-
    These disks wrote more slowly than they read, and the paper does not say which held the input and which the output.
    The RZ74's rate is a guess.
  columns: [variant, elapsed_s]
  runs:
    - [7000_3cpu, 7.0]
    - [4000_2cpu, 8.2]
    - [7000_1cpu, 9.1]
    - [4000_1cpu, 11.3]
    - [3000_1cpu, 13.7]
