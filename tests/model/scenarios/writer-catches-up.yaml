# A serial GROUP BY spills through the cache and waits for DBWR. A short query on the same disk stalls it now and then.
hardware:
  cpu: {clock: 200 MHz, cores: 16}
  storage:
    data: &scsi {disks: 4, disk: {average_seek: 9 ms, capacity: 9 GB, rpm: 7200, transfer_rate: 7 MB/s}}
    scratch: *scsi
database:
  release: "7.3"
  parameters: {db_block_size: 8k, sort_area_size: 8M, sort_direct_writes: false}
  tablespaces:
    users: {storage: data, striping: none}
    temp: {storage: scratch, striping: asm, stripe_size: 256k, temp: true}
  tables:
    facts: {size: 4G, rows: 20M}
    recent: {size: 6.25M}
statements:
  large: {dop: 1, plan: [{scan: {table: facts, selectivity: 25%}}, {group_by: {groups: 1M}}]}
  short: {dop: 4, plan: [{scan: recent}, aggregate]}
workload:
  large: {statement: large}
  short: {statement: short, think_time: 5 s}
