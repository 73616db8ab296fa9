-- Additions that a process of the first release need not know. Triggers and expressions keep them true for its writes.
alter table contract_runtime_ledger add column additions integer not null default 0;

-- Searches. A row is approved or running only briefly, so filters leave those states out and save two writes.
-- With `state || ''` and `lapses_at + 0`, no planner can use an index for a statement that was written for another.
create index contract_runtime_by_principal on contract_runtime_proposals (principal, state || '', created_at, id)
    where state not in ('approved', 'running');
create index contract_runtime_by_call on contract_runtime_proposals (call, state || '', created_at, id)
    where state not in ('approved', 'running');
create index contract_runtime_by_tool on contract_runtime_proposals (
    tenant,
    substr(terms, instr(terms, '"tool":"'),
        instr(substr(terms, instr(terms, '"tool":"'), 200) || '","', '","') - 1),
    state || '', created_at, id
) where state not in ('approved', 'running');
create index contract_runtime_by_target on contract_runtime_proposals (
    tenant,
    substr(terms, instr(terms, '"target":"'),
        instr(substr(terms, instr(terms, '"target":"'), 200) || '","', '","') - 1),
    state || '', created_at, id
) where state not in ('approved', 'running');
create index contract_runtime_by_lapse on contract_runtime_proposals (tenant, state, lapses_at, id, created_at)
    where lapses_at + 0 is not null;
create index contract_runtime_by_lifetime on contract_runtime_proposals (tenant, lapses_at / 2 - created_at / 2)
    where state = 'pending';

create index contract_runtime_open_target on contract_runtime_proposals (target, lapses_at)
    where state || '' in ('pending', 'approved');
create index contract_runtime_refused_target on contract_runtime_proposals (target, changed_at)
    where state || '' in ('denied', 'revoked');

-- The feed.
create table contract_runtime_listeners (name text primary key) without rowid;

create table contract_runtime_backlogs (
    proposal blob not null,
    listener text not null,
    events   integer not null,
    heard    integer not null,
    failures integer not null,
    due_at   integer not null,
    primary key (proposal, listener)
) without rowid;
create index contract_runtime_due on contract_runtime_backlogs (listener, due_at);

create trigger contract_runtime_announced after insert on contract_runtime_events begin
    insert into contract_runtime_backlogs
    select (select id from contract_runtime_proposals where number = new.proposal), name,
        new.position, new.position - 1, 0, cast((julianday('now') - 2440587.5) * 86400000 as integer) * 1000
    from contract_runtime_listeners where true
    on conflict (proposal, listener) do update set events = excluded.events;
end;

create trigger contract_runtime_settled after update of heard on contract_runtime_backlogs
when new.heard >= new.events begin
    delete from contract_runtime_backlogs where proposal = new.proposal and listener = new.listener;
end;

create trigger contract_runtime_pruned after delete on contract_runtime_proposals begin
    delete from contract_runtime_backlogs where proposal = old.id;
end;

create trigger contract_runtime_unsubscribed after delete on contract_runtime_listeners begin
    delete from contract_runtime_backlogs where listener = old.name;
end;

-- Quotas. An amount is `high * 2^32 + low`, and each half has a running total. SQLite would turn a total that
-- overflows into a float.
create table contract_runtime_spends (
    name       blob not null,
    at         integer not null,
    position   integer not null,
    proposal   blob not null,
    high       integer not null,
    low        integer not null,
    total_high integer not null check (typeof(total_high) = 'integer'),
    total_low  integer not null check (typeof(total_low) = 'integer'),
    kept_until integer not null
);
create unique index contract_runtime_in_order on contract_runtime_spends (name, at, position);
create index contract_runtime_spent_by on contract_runtime_spends (proposal);
create index contract_runtime_kept on contract_runtime_spends (kept_until);

create table contract_runtime_grants (
    id         blob primary key,
    revision   integer not null,
    tenant     blob not null,
    scope      blob not null,
    expires_at integer not null,
    text       text not null,
    seal       text not null
);
create index contract_runtime_granted on contract_runtime_grants (tenant, scope, expires_at);
create index contract_runtime_expiring on contract_runtime_grants (expires_at);
