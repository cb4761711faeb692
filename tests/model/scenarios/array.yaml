# Eight spinning disks, large enough for any table. Each test adds a workload.
hardware:
  cpu: {cores: 8}
  storage:
    array: {disks: 8, disk: {capacity: 200 TB, rpm: 15000, average_seek: 3.5 ms, transfer_rate: 180 MB/s}}
database:
  parameters: {pga_aggregate_target: 1G}
  tablespaces:
    users: {striping: os}
    temp: {temp: true}
  tables:
    large: {size: 30G}
    small: {size: 200M}
statements:
  scan: {dop: 8, plan: [{scan: {table: large}}, aggregate]}
  sort: {dop: 4, plan: [{scan: {table: large, selectivity: 20%}}, sort]}
  join: {dop: 6, plan: [{scan: large}, {hash_join: {build: [{scan: small}]}}, aggregate]}
  brief: {dop: 4, plan: [{scan: small}, aggregate]}
  lookup: {plan: [{index_lookup: {table: large, rows: 2}}]}
