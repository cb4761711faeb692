# A count at DOP 10 is hardly faster than serial.
# One process with asynchronous direct reads already fills the path to the storage.
description: A count at DOP 10 is hardly faster than serial

hardware:
  cpu: {cores: 16, clock: 2.6 GHz}
  memory: 64G
  adapter: fc-4g                   # 400 MB/s
  storage:
    array: {disks: 8, disk: pm893}

database:
  release: "19"
  tables:
    events: {size: 200G, rows: 500M}

statements:
  count: {dop: 10, plan: [{scan: events}, aggregate]}

variants:
  serial: {dop: 1}
  faster-adapter: {hardware.adapter: fc-32g}
