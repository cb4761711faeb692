# An illustration, not a particular product. `pqsim init --list` has the parts.
description: A four-node RAC cluster on a flash array under Oracle 19c joins, groups and sorts

hardware:
  architecture: cluster
  nodes: 4
  cpu: {cores: 16, threads_per_core: 2, clock: 2.6 GHz}
  memory: 256G
  interconnect: 25gbe
  adapter: {part: fc-32g, bandwidth: 6400 MB/s}    # two ports in each node
  storage:
    array:                         # every node reaches every drive
      disks: 24
      disk: pm893
      controllers: 4
      controller: fc-32g

database:
  release: "19"
  parameters:                      # for each instance
    sga_target: 96G
    pga_aggregate_target: 48G
    parallel_max_servers: 160
  tablespaces:                     # data and temp share the drives, as they do in one ASM disk group
    users: {striping: asm, stripe_size: 4M, redundancy: mirror}
    temp: {striping: asm, stripe_size: 4M, redundancy: mirror, temp: true}
  tables:
    payments: {size: 2T, rows: 14G}
    cards: {size: 30G, rows: 200M}
    merchants: {size: 2G, rows: 8M}

statements:
  spend_by_segment:
    dop: 64                        # over all nodes
    plan:
      - scan: {table: payments, selectivity: 20%, row_size: 36}
      - hash_join: {build: [{scan: {table: cards, row_size: 24}}]}
      - group_by: {groups: 50k}
      - sort
