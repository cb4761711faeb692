# Using every hardware thread adds about 20%, not 100%.
# Two threads share one core. How much the second adds is an input, thread_yield: measure it if you can.
description: A second thread on each core adds a fifth

hardware:
  cpu: {cores: 8, threads_per_core: 2, thread_yield: 20%, clock: 2.6 GHz}
  memory: 64G
  storage:
    array: {disks: 4, disk: pm9a3}

database:
  release: "19"
  tables:
    documents: {size: 50G, rows: 100M}

statements:
  search: {dop: 16, plan: [{scan: {table: documents, cpu_time: 1 h}}, aggregate]}     # regular expressions

variants:
  one-thread-a-core: {dop: 8}
  real-cores: {hardware.cpu.cores: 16}
