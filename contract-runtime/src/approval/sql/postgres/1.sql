-- `create schema if not exists` needs the right to create one even when an administrator has made it already.
do $$ begin
    if not exists (select from pg_catalog.pg_namespace where nspname = 'contract_runtime') then
        create schema contract_runtime;
    end if;
end $$;

create table contract_runtime.ledger (
    id      bytea primary key,
    version bigint not null
);

create table contract_runtime.proposals (
    number     bigint generated always as identity,
    id         bytea primary key,
    revision   bigint not null,
    state      text collate "C" not null,
    tenant     bytea not null,
    principal  bytea not null,
    call       bytea not null,
    target     bytea not null,
    effect     bytea not null,
    created_at bigint not null,
    changed_at bigint not null,
    lapses_at  bigint,
    arguments  text not null,
    terms      text not null,
    progress   text not null,
    seal       text not null
);

create unique index unfinished on contract_runtime.proposals (call)
    where state in ('pending', 'approved', 'running', 'uncertain');
create unique index fencing on contract_runtime.proposals (target)
    where state in ('running', 'uncertain');
create index open on contract_runtime.proposals (principal, lapses_at)
    where state in ('pending', 'approved');
create index refused on contract_runtime.proposals (call, changed_at)
    where state in ('denied', 'revoked');
create index succeeded on contract_runtime.proposals (effect, changed_at)
    where state = 'succeeded';
create index finished on contract_runtime.proposals (changed_at)
    where state not in ('pending', 'approved', 'running', 'uncertain');
create index lapsing on contract_runtime.proposals (lapses_at, tenant)
    where lapses_at is not null;
create index listed on contract_runtime.proposals (tenant, state, created_at, id);

create table contract_runtime.events (
    proposal bigint not null,
    position bigint generated always as identity,
    event    text not null,
    primary key (proposal, position)
);

-- The lock lasts until the caller commits. Being volatile, the function counts on a snapshot taken after it.
create function contract_runtime.count_open(asker bytea, moment bigint) returns bigint
language plpgsql volatile as $$
begin
    perform pg_advisory_xact_lock(1668576818, ('x' || encode(substr(asker, 1, 4), 'hex'))::bit(32)::integer);
    return (
        select count(*) from contract_runtime.proposals
        where principal = asker and state in ('pending', 'approved') and lapses_at > moment
    );
end $$;
