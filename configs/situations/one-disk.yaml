# A table on one disk is read more slowly as the DOP rises.
# One stream reads on without seeking. Several pull the head back and forth between their granules.
description: Parallel streams turn one disk's sequential read into seeks

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 16G
  storage:
    sata: {disk: barracuda-1tb}

database:
  release: "19"
  parameters: {db_file_multiblock_read_count: 32}
  tables:
    history: {size: 50G, rows: 400M}

statements:
  total: {dop: 8, plan: [{scan: history}, aggregate]}

variants:
  serial: {dop: 1}
