# An illustration, not a particular product. Parts are named from parts.yaml.
description: A server with NVMe drives under Oracle 19c joins and groups a terabyte

hardware:
  cpu: {cores: 32, threads_per_core: 2, clock: 2.8 GHz}
  memory: 512G
  storage:
    data:
      disks: 6
      disk: pm9a3
      controllers: 6               # each drive has its own four lanes
      controller: pcie-4-x4
    scratch:
      disks: 2
      disk: pm9a3
      controllers: 2
      controller: pcie-4-x4

database:
  release: "19"
  parameters:
    sga_target: 192G
    pga_aggregate_target: 96G      # shared by all work areas
    parallel_max_servers: 256
  tablespaces:
    users: {storage: data, striping: asm, stripe_size: 4M, redundancy: mirror}
    temp: {storage: scratch, striping: asm, stripe_size: 4M, temp: true}
  tables:
    order_lines: {size: 1T, rows: 9G}
    orders: {size: 120G, rows: 1.5G}
    customers: {size: 12G, rows: 60M}

statements:
  margin_by_region:
    dop: 32
    plan:
      - scan: {table: order_lines, selectivity: 15%, row_size: 32}
      - hash_join: {build: [{scan: {table: orders, selectivity: 15%, row_size: 24}}]}
      - group_by: {groups: 20k}
