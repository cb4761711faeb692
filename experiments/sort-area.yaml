title: How much sort area does each server need?
extends: [smp-1996]

sweep:
  database.parameters.sort_area_size: [64k, 128k, 256k, 512k, 1M, 2M, 4M, 8M, 16M, 32M, 64M]
