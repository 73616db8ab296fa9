#!/usr/bin/env bash
# The inbox in real Chromium: under a prefix, on PostgreSQL, as two replicas behind nginx with TLS. Then the support
# desk, with writes proposed by the official MCP client and in its chat. Set SCREENSHOTS to a folder to keep pictures.
source "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
source "$ROOT/tests/interop/ledgers/postgres.sh"
suite=$ROOT/tests/interop/browser

command -v chromium >/dev/null || debian_packages chromium fonts-dejavu-core
conda_env nginx 'nginx=1'
nginx=$CONDA_BIN/nginx
node_env "$suite"
python_env "$suite"
lint_python "$suite"
build_programs_of desk web
start_postgres 'fsync = off'

port=$(free_port)
export SHOP_ORIGIN=https://shop.test:$port SHOP_WORLD=$SCRATCH/world SHOP_LOG=$SCRATCH/access.log
mkdir "$SHOP_WORLD"
replicas=
for replica in 1 2; do
  mkfifo "$SCRATCH/replica-$replica"
  "$TARGET/debug/web-fixture" "$(postgres_url postgres)" "$SHOP_ORIGIN" "$SHOP_WORLD" >"$SCRATCH/replica-$replica" &
  on_exit kill $!
  read -r address <"$SCRATCH/replica-$replica"
  replicas+="server $address;"
done
export SHOP_REPLICA=http://$address

# Without a master process, nginx stays the user who can read this folder.
cat >"$SCRATCH/nginx.conf" <<CONF
user $(id -un) $(id -gn); daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  log_format brief '\$upstream_addr \$request_method \$uri';
  access_log $SHOP_LOG brief;
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
  upstream replicas { $replicas }
  server {
    listen 127.0.0.1:$port ssl;
    ssl_certificate $CONTRACT_TEST_CERTIFICATES/server.crt;
    ssl_certificate_key $CONTRACT_TEST_CERTIFICATES/server.key;
    location / { proxy_pass http://replicas; proxy_set_header Host \$host; }
  }
}
CONF
"$nginx" -e stderr -p "$SCRATCH" -c nginx.conf &
on_exit kill $!
curl --silent --fail --retry 20 --retry-delay 1 --retry-all-errors --noproxy '*' --output /dev/null \
  --cacert "$CONTRACT_TEST_CERTIFICATES/server.crt" "https://127.0.0.1:$port/login" || fail "nginx did not start"

SUPPORT_DESK=$TARGET/debug/support-desk python -B -m pytest --quiet -p no:cacheprovider "$suite" "$@"
