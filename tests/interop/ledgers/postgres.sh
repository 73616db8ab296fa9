# shellcheck shell=bash
# Source it after lib.sh.

# start_postgres [SETTING...]: starts Debian's PostgreSQL on a temporary folder and 127.0.0.1, until the script ends.
# The role `postgres` needs no password. The role `secure` needs one, and TLS. The role `other` needs its certificate.
start_postgres() {
  debian_packages postgresql openssl
  export CONTRACT_TEST_POSTGRES_CONTROL=$ROOT/tests/interop/ledgers/server
  export CONTRACT_TEST_POSTGRES_DATA=$SCRATCH/postgres CONTRACT_TEST_CERTIFICATES=$SCRATCH/certificates
  CONTRACT_TEST_POSTGRES_PORT=$(free_port)
  export CONTRACT_TEST_POSTGRES_PORT
  local data=$CONTRACT_TEST_POSTGRES_DATA certificates=$CONTRACT_TEST_CERTIFICATES name

  mkdir "$data" "$certificates"
  for name in server other; do
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$name" \
      -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
      -keyout "$certificates/$name.key" -out "$certificates/$name.crt" 2>/dev/null
  done
  if ((EUID == 0)); then
    chmod a+x "$SCRATCH"
    chown -R postgres "$data" "$certificates"
  fi

  "$CONTRACT_TEST_POSTGRES_CONTROL" create
  printf '%s\n' "listen_addresses = '127.0.0.1'" "port = $CONTRACT_TEST_POSTGRES_PORT" "unix_socket_directories = ''" \
    "ssl = on" "ssl_cert_file = '$certificates/server.crt'" "ssl_key_file = '$certificates/server.key'" \
    "ssl_ca_file = '$certificates/other.crt'" "$@" >>"$data/postgresql.conf"
  printf '%s\n' "hostssl all secure 127.0.0.1/32 scram-sha-256" "host all secure 127.0.0.1/32 reject" \
    "hostssl all other 127.0.0.1/32 cert" "host all all 127.0.0.1/32 trust" >"$data/pg_hba.conf"
  on_exit "$CONTRACT_TEST_POSTGRES_CONTROL" crash
  "$CONTRACT_TEST_POSTGRES_CONTROL" start
  psql -qX "$(postgres_url postgres)" -c "create role secure login password 'p@ss/word'" -c "create role other login"
}

# postgres_url DATABASE
postgres_url() { echo "postgres://postgres@127.0.0.1:$CONTRACT_TEST_POSTGRES_PORT/$1?sslmode=disable"; }

# start_pgbouncer: after start_postgres, puts Debian's PgBouncer before every database, in transaction mode. Its clients
# outnumber its connections to the server, and take them in turn.
start_pgbouncer() {
  debian_packages pgbouncer
  CONTRACT_TEST_PGBOUNCER_PORT=$(free_port)
  export CONTRACT_TEST_PGBOUNCER_PORT
  local as_owner=()
  ((EUID != 0)) || as_owner=(--user postgres)
  printf '%s\n' "[databases]" "* = host=127.0.0.1 port=$CONTRACT_TEST_POSTGRES_PORT" "[pgbouncer]" \
    "listen_addr = 127.0.0.1" "listen_port = $CONTRACT_TEST_PGBOUNCER_PORT" "unix_socket_dir =" \
    "auth_type = trust" "auth_file = $SCRATCH/users.txt" "pool_mode = transaction" "default_pool_size = 3" \
    "server_round_robin = 1" "server_idle_timeout = 20" "max_client_conn = 500" >"$SCRATCH/pgbouncer.ini"
  echo '"postgres" ""' >"$SCRATCH/users.txt"
  /usr/sbin/pgbouncer "${as_owner[@]}" "$SCRATCH/pgbouncer.ini" >"$SCRATCH/pgbouncer.log" 2>&1 &
  on_exit kill $!
  for _ in {1..100}; do
    pg_isready --quiet --host 127.0.0.1 --port "$CONTRACT_TEST_PGBOUNCER_PORT" --username postgres && return
    sleep 0.1
  done
  fail "PgBouncer did not start: $(tail "$SCRATCH/pgbouncer.log")"
}
