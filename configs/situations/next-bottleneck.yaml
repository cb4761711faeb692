# The CPUs are 90% busy and the adapters are full. Will more adapters help?
# Little: the CPUs are the next limit, and they are close.
description: Doubling full adapters gains little when the CPUs are nearly full too

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  adapter: fc-16g                  # 1,600 MB/s
  storage:
    array: {disks: 16, disk: pm893}

database:
  release: "19"
  tables:
    sales: {size: 500G, rows: 4G}

statements:
  total: {dop: 16, plan: [{scan: {table: sales, cpu_time: 2300 s}}, aggregate]}

variants:
  more-adapters: {hardware.adapter: fc-32g}
  more-adapters-and-cores: {hardware.adapter: fc-32g, hardware.cpu.cores: 16}
