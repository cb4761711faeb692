claim: One statement at a high DOP takes more of the shared pool than several whose DOPs add up to the same.
sources:
  - {author: Mark Gurry, title: Oracle's Parallel Offerings}
group: memory
setup: {workload.main.statement: sort, database.tables.sales.size: 16M}
points:
  one at DOP 8: {dop: 8}
  four at DOP 2: {dop: 2, workload.main.sessions: 4}
tests:
  - says: The one statement needs more buffers
    measure: message_buffer_bytes
    of: one at DOP 8
    over: four at DOP 2
    at_least: 1.05
