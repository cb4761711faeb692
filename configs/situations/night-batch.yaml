# The night's jobs end after the morning deadline.
# Each waits for the one before, though the report needs only the load, not the archive.
description: A chain of batch jobs misses the morning deadline

hardware:
  cpu: {cores: 16, clock: 2.6 GHz}
  memory: 128G
  storage:
    array: {disks: 12, disk: pm893}

database:
  release: "19"
  tables:
    staging: {size: 800G, rows: 6G}
    sales: {size: 4T, rows: 30G}

statements:
  load: {dop: 4, plan: [{scan: {table: staging, cpu_time: 11 h}}, {insert: {table: sales, parallel: true}}]}
  archive: {dop: 4, plan: [{scan: {table: sales, selectivity: 20%, cpu_time: 10 h}}, create_table]}
  report: {dop: 8, plan: [{scan: {table: sales, cpu_time: 24 h}}, {group_by: {groups: 10k}}]}

workload:
  load: {statement: load, start: "22:00"}
  archive: {statement: archive, after: [load]}
  report: {statement: report, after: [archive], deadline: "06:00"}

variants:
  reordered: {workload.report.after: [load]}
