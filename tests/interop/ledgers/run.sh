#!/usr/bin/env bash
# The ledgers' tests that need PostgreSQL, PgBouncer, the first release or a disk that can fill up. Mounting that disk
# takes root or sudo.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/../lib.sh"
source tests/interop/ledgers/postgres.sh
source tests/interop/ledgers/first-release.sh

build_first_release

# A ledger that kept these defaults would lose commits in a crash, and fail under contention.
start_postgres "synchronous_commit = off" "wal_writer_delay = 10s" \
  "default_transaction_isolation = serializable" "max_connections = 300"
start_pgbouncer

as_root=()
((EUID == 0)) || as_root=(sudo)
export CONTRACT_TEST_SMALL_DISK=$SCRATCH/small
mkdir "$CONTRACT_TEST_SMALL_DISK"
"${as_root[@]}" mount -t tmpfs -o size=32m tmpfs "$CONTRACT_TEST_SMALL_DISK"
on_exit "${as_root[@]}" umount --lazy "$CONTRACT_TEST_SMALL_DISK"

ignored_tests ledgers outages:: --test-threads 1
ignored_tests ledgers --skip outages:: --test-threads 6
ignored_tests logs
