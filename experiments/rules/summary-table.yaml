claim: >-
  Reading a summary table is far quicker than a parallel scan of the detail, but keeping many of them up slows OLTP.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: plans
note: A transaction changes one row of each summary; here those rows all lie in one table.
setup:
  database.tables.summary: {size: $memory/1000, row_size: 160}
  statements.post: {dop: 1, plan: [{index_lookup: {table: summary}}, {update: summary}]}
points:
  parallel scan: {}
  summary: {statements.query.plan.0.scan.table: summary, dop: 1}
  OLTP with 1 summary: {workload.main: &oltp {statement: post, sessions: 4, repeat: 200, think_time: 1 s}}
  OLTP with 10 summaries: {workload.main: *oltp, statements.post.plan.0.index_lookup.rows: 10}
tests:
  - says: The summary is much quicker
    of: parallel scan
    over: summary
    at_least: 1.5
  - says: Ten summaries slow a transaction
    measure: jobs.main.mean_s
    of: OLTP with 10 summaries
    over: OLTP with 1 summary
    at_least: 1.05
