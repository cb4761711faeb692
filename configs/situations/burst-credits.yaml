# A load runs well for half an hour, and then crawls.
# The instance moves 1,250 MB/s on credits. Once they are spent it falls to its baseline of 312.5 MB/s.
# Every row is written twice: to the table and to the redo log.
description: A load slows to a quarter when the instance's burst credits run out

hardware:
  cpu: {cores: 4, threads_per_core: 2, clock: 2.9 GHz}
  memory: 64G
  adapter: aws-r6i-2xlarge
  storage:
    ebs:
      disks: 8
      disk: aws-gp3-max

database:
  release: "19"
  tables:
    events: {size: 1G, rows: 1M}

statements:
  fill: {dop: 4, plan: [{load: {table: events, size: 1536G, cpu_time: 1000 s}}]}

variants:
  short-load: {statements.fill.plan.0.load: {size: 512G, cpu_time: 333 s}}
  larger-instance: {hardware.adapter: aws-r6i-8xlarge}
