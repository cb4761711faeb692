# How few cores can we license?
#   pqsim size situations/fewest-cores --vary hardware.cpu.cores=4,8,12,16,24,32 --dop 8,16,32,64
description: The licence costs far more than the server, so the question is how few cores meet the deadline

hardware:
  cpu: {cores: 32, threads_per_core: 2, clock: 2.8 GHz}
  memory: 256G
  storage:
    data: {disks: 4, disk: pm9a3}

database:
  parameters: {parallel_max_servers: 256}
  tables:
    sales: {size: 2T, rows: 15G}

statements:
  month_end:
    dop: 32
    plan: [{scan: {table: sales, cpu_time: 6 h}}, aggregate]

workload:
  close: {statement: month_end, deadline: 30 min}

prices:
  node: 12000
  core: 150
  disk: 900
  memory_gib: 8
  licences:
    enterprise_edition: {price: 47500, core_factor: 0.5, support: 22%}   # list price: 23,750 for an x86 core
  years: 3
