# What every rule starts from, on any machine. `sales` is then made as large as a node's memory, `customers` a
# sixteenth of that, `samples` 256 multiblock reads, and every statement's DOP the number of cores.
database:
  parameters:                      # nothing cuts a DOP unless a rule says so
    parallel_max_servers: 4096
    parallel_adaptive_multi_user: false
    parallel_degree_policy: manual
    parallel_min_percent: 0
  tables:
    sales: {size: 1G, row_size: 160}
    customers: {size: 64M, row_size: 160}
    samples: {size: 16M, row_size: 160}
    codes: {size: 1M, row_size: 160}

statements:                        # most end in a total, so that fetching rows does not hide what is tested
  query:
    plan: [{scan: sales}, aggregate]
  sort:
    plan: [{scan: {table: sales, row_size: 60}}, sort, aggregate]
  join:
    plan:
      - scan: {table: sales, row_size: 40}
      - hash_join: {build: [{scan: {table: customers, row_size: 32}}]}
      - aggregate
  compute:                         # needs only CPU, and as much of it on any machine
    plan: [{scan: samples}, {filter: {cpu_time: 400 s}}, aggregate]
  lookup:
    plan: [{index_lookup: {table: sales, rows: 10}}]

workload:
  main: {statement: query}
