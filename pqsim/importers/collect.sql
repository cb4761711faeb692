-- Describes a database for pqsim. In SQL*Plus, as a user with SELECT_CATALOG_ROLE:
--
--   SQL> @collect.sql
--   $ pqsim import pqsim-database.txt -o database.yaml
--
-- In a container database, run it in the pluggable database that has the tables: ALTER SESSION SET CONTAINER = name.
-- It only reads, and only views that need no extra licence: no AWR, ASH or SQL Monitor.
-- It spools no SQL text, user names, host names or file paths. Written for 11.2 and later.

set echo off feedback off heading off pagesize 0 linesize 400 trimspool on tab off verify off
spool pqsim-database.txt

select 'pqsim|release|' || version from v$instance;

-- Standard Edition lacks this option.
select 'pqsim|parallel|' || value from v$option where parameter = 'Parallel execution';

-- 0 outside a container database, and 1 in its root. 11.2 has no such name, and so is not asked for it.
select 'pqsim|container|' || case when version like '11.%' then '0' else sys_context('USERENV', 'CON_ID') end
from v$instance;

-- The instance's, since a pluggable database may show an SGA_TARGET of 0.
select 'pqsim|sga|' || to_char(sum(value), 'FM99999999999999999990') from v$sga;

select 'pqsim|os|' || stat_name || '|' || to_char(value, 'FM99999999999999999990')
from v$osstat
where stat_name in ('NUM_CPUS', 'NUM_CPU_CORES', 'PHYSICAL_MEMORY_BYTES');

select 'pqsim|nodes|' || count(*) from gv$instance;

-- Name, value, and whether Oracle chose it. ISDEFAULT alone stays TRUE after ALTER SYSTEM, until the next start.
select 'pqsim|parameter|' || name || '|' || value || '|'
       || case when isdefault = 'TRUE' and ismodified = 'FALSE' then 'TRUE' else 'FALSE' end
from v$parameter
where (name like 'parallel%' and name <> 'parallel_instance_group')
   or name in ('compatible', 'cpu_count', 'processes', 'db_block_size', 'db_cache_size', 'db_writer_processes',
               'db_file_multiblock_read_count', 'shared_pool_size', 'sga_target', 'memory_target',
               'memory_max_target',
               'pga_aggregate_target', 'pga_aggregate_limit', 'workarea_size_policy', 'sort_area_size',
               'hash_area_size', 'disk_asynch_io', 'filesystemio_options', '_smm_max_size', '_smm_px_max_size',
               '_pga_max_size');

-- Name, contents, files, the allocation unit and redundancy of its ASM disk group if it is in one, and what holds it.
select 'pqsim|tablespace|' || t.tablespace_name || '|' || t.contents || '|' || count(*) || '|'
       || max(g.allocation_unit_size) || '|' || max(g.type) || '|'
       || max(case when f.file_name like '+%' then 'ASM'
                   when f.file_name like '/dev/%' or f.file_name like '\\.\%' then 'RAW'
                   else 'FILE' end)
from dba_tablespaces t
join (select tablespace_name, file_name from dba_data_files
      union all
      select tablespace_name, file_name from dba_temp_files) f on f.tablespace_name = t.tablespace_name
left join v$asm_diskgroup_stat g on upper(f.file_name) like '+' || g.name || '/%'
group by t.tablespace_name, t.contents;

-- The 500 largest tables: name, bytes, rows, segments, tablespace, degree, CACHE, compression and row length.
select 'pqsim|table|' || table_name || '|' || to_char(bytes, 'FM99999999999999999990') || '|'
       || to_char(num_rows, 'FM99999999999999999990') || '|' || segments || '|' || tablespace_name || '|' || degree
       || '|' || cached || '|' || compression || '|' || avg_row_len
from (select t.table_name, sum(s.bytes) bytes, t.num_rows, count(*) segments,
             max(s.tablespace_name) tablespace_name, trim(t.degree) degree, trim(t.cache) cached,
             coalesce(t.compression, max(p.compression)) compression, t.avg_row_len
      from dba_tables t
      join dba_segments s on s.owner = t.owner and s.segment_name = t.table_name and s.segment_type like 'TABLE%'
      left join (select table_owner, table_name, 'ENABLED' compression from dba_tab_partitions
                 where compression = 'ENABLED' group by table_owner, table_name) p
        on p.table_owner = t.owner and p.table_name = t.table_name
      where s.tablespace_name not in ('SYSTEM', 'SYSAUX')
      group by t.owner, t.table_name, t.num_rows, t.degree, t.cache, t.compression, t.avg_row_len
      order by 2 desc)
where rownum <= 500;

-- The I/O calibration that Auto DOP uses.
select 'pqsim|calibration|' || round(max_mbps) || '|' || round(max_pmbps) from dba_rsrc_io_calibrate;

-- The active plan's consumer groups: name, share, degree limit, percentage of the servers target, and queue timeout.
select 'pqsim|group|' || d.group_or_subplan || '|' || round(d.mgmt_p1) || '|' || d.parallel_degree_limit_p1 || '|'
       || round(d.parallel_target_percentage) || '|' || round(d.parallel_queue_timeout)
from dba_rsrc_plan_directives d
where d.type = 'CONSUMER_GROUP' and nvl(d.status, 'ACTIVE') <> 'PENDING'
  and d.plan in (select name from v$rsrc_plan);

-- The load that is there already, from two snapshots of this instance's counters.
select 'pqsim|counter|' || name || '|' || to_char(value, 'FM99999999999999999990')
from (select name, value from v$sysstat
      where name in ('physical read total IO requests', 'physical read total multi block requests',
                     'physical read total bytes')
      union all
      select stat_name, value from v$osstat where stat_name in ('BUSY_TIME', 'IDLE_TIME')
      union all
      select 'seconds', round((sysdate - date '2000-01-01') * 86400) from dual);

pause Wait through a few minutes of typical load, then press Enter.

-- The same query again.
/

spool off
