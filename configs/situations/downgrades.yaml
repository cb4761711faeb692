# The pool has 40 servers and six sessions each ask for 8: five get them and the sixth runs serially, to its end.
# Oracle publishes no formula for adaptive multi-user, so the DOPs of that variant show only the direction.
description: The sixth session finds the pool empty and runs serially

hardware:
  cpu: {cores: 8, clock: 2.6 GHz}
  memory: 64G
  storage:
    array: {disks: 4, disk: pm9a3}

database:
  release: "11.2"
  parameters: {parallel_max_servers: 40, parallel_adaptive_multi_user: false}
  tables:
    sales: {size: 100G, rows: 1G, degree: 8}

statements:
  total: {plan: [{scan: sales}, aggregate]}

workload:
  reports: {statement: total, sessions: 6}

variants:
  adaptive: {database.parameters.parallel_adaptive_multi_user: true}
  queuing:                         # statements wait for their full DOP instead
    statements.total.queuing: true
    database.parameters.parallel_servers_target: 16
