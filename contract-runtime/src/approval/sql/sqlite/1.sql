create table contract_runtime_ledger (
    id      blob primary key,
    version integer not null
) without rowid;

create table contract_runtime_proposals (
    number     integer primary key,
    id         blob not null,
    revision   integer not null,
    state      text not null,
    tenant     blob not null,
    principal  blob not null,
    call       blob not null,
    target     blob not null,
    effect     blob not null,
    created_at integer not null,
    changed_at integer not null,
    lapses_at  integer,
    arguments  text not null,
    terms      text not null,
    progress   text not null,
    seal       text not null,
    last_event text not null
);

create unique index contract_runtime_id on contract_runtime_proposals (id);
create unique index contract_runtime_unfinished on contract_runtime_proposals (call)
    where state in ('pending', 'approved', 'running', 'uncertain');
create unique index contract_runtime_fencing on contract_runtime_proposals (target)
    where state in ('running', 'uncertain');
create index contract_runtime_open on contract_runtime_proposals (principal, lapses_at)
    where state in ('pending', 'approved');
create index contract_runtime_refused on contract_runtime_proposals (call, changed_at)
    where state in ('denied', 'revoked');
create index contract_runtime_succeeded on contract_runtime_proposals (effect, changed_at)
    where state = 'succeeded';
create index contract_runtime_finished on contract_runtime_proposals (changed_at)
    where state not in ('pending', 'approved', 'running', 'uncertain');
create index contract_runtime_lapsing on contract_runtime_proposals (lapses_at, tenant)
    where lapses_at is not null;
create index contract_runtime_listed on contract_runtime_proposals (tenant, state, created_at, id);

create table contract_runtime_events (
    proposal integer not null,
    position integer not null,
    event    text not null,
    primary key (proposal, position)
) without rowid;

-- These let one statement change both tables.
create trigger contract_runtime_inserted after insert on contract_runtime_proposals begin
    insert into contract_runtime_events values (new.number, 1, new.last_event);
end;

create trigger contract_runtime_updated after update of last_event on contract_runtime_proposals begin
    insert into contract_runtime_events values (
        new.number,
        (select coalesce(max(position), 0) + 1 from contract_runtime_events where proposal = new.number),
        new.last_event
    );
end;

create trigger contract_runtime_deleted after delete on contract_runtime_proposals begin
    delete from contract_runtime_events where proposal = old.number;
end;
