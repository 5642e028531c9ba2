-- A write call, in one round trip: a script for pgbench.
\set p random(0, :projects - 1)
\set s :p * 8 + :client_id % 8
\set i random(1, :items)
SELECT * FROM write_call(:p, :s, :i);
