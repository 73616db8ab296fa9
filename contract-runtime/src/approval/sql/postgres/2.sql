-- Additions that a process of the first release need not know. Triggers and expressions keep them true for its writes.
lock table contract_runtime.proposals in share row exclusive mode;

-- Searches. A row is approved or running only briefly, so filters leave those states out and save two writes.
-- With `state || ''` and `lapses_at + 0`, no planner can use an index for a statement that was written for another.
-- The json operators would refuse U+0000 in `terms`.
create index by_principal on contract_runtime.proposals (principal, (state || ''), created_at, id)
    where state not in ('approved', 'running');
create index by_call on contract_runtime.proposals (call, (state || ''), created_at, id)
    where state not in ('approved', 'running');
create index by_tool on contract_runtime.proposals (
    tenant, split_part(substr(terms collate "C", strpos(terms, '"tool":"'), 200), '","', 1),
    (state || ''), created_at, id
) where state not in ('approved', 'running');
create index by_target on contract_runtime.proposals (
    tenant, split_part(substr(terms collate "C", strpos(terms, '"target":"'), 200), '","', 1),
    (state || ''), created_at, id
) where state not in ('approved', 'running');
create index by_lapse on contract_runtime.proposals (tenant, state, lapses_at, id, created_at)
    where lapses_at + 0 is not null;
create index by_lifetime on contract_runtime.proposals (tenant, (lapses_at / 2 - created_at / 2))
    where state = 'pending';

create index open_target on contract_runtime.proposals (target, lapses_at)
    where state || '' in ('pending', 'approved');
create index refused_target on contract_runtime.proposals (target, changed_at)
    where state || '' in ('denied', 'revoked');

-- Writes. A statement calls these functions in order. Being volatile, each sees what was committed before it began.
create function contract_runtime.clock() returns bigint language sql volatile as $$
    select (extract(epoch from clock_timestamp()) * 1000000)::bigint
$$;

create function contract_runtime.add_row(
    bytea, bigint, text, bytea, bytea, bytea, bytea, bytea, bigint, bigint, bigint, text, text, text, text, text
) returns boolean language plpgsql volatile as $$
begin
    with stored as (
        insert into contract_runtime.proposals (id, revision, state, tenant, principal, call, target, effect,
            created_at, changed_at, lapses_at, arguments, terms, progress, seal)
        values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) returning number
    )
    insert into contract_runtime.events (proposal, event) select number, $16 from stored;
    return found;
end $$;

create function contract_runtime.replace_row(bytea, bigint, text, bigint, bigint, text, text, text)
returns boolean language plpgsql volatile as $$
begin
    with changed as (
        update contract_runtime.proposals
        set revision = $2, state = $3, changed_at = $4, lapses_at = $5, progress = $6, seal = $7
        where id = $1 and revision = $2 - 1 returning number
    )
    insert into contract_runtime.events (proposal, event) select number, $8 from changed;
    return found;
end $$;

-- The last step of a write, when it has waited for every lock. The error undoes the others.
create function contract_runtime.in_time(deadline bigint) returns boolean language plpgsql volatile as $$
begin
    if contract_runtime.clock() >= deadline then
        raise exception 'the change came too late' using errcode = 'CR001';
    end if;
    return true;
end $$;

-- The feed.
create table contract_runtime.listeners (name text collate "C" primary key);

create table contract_runtime.backlogs (
    proposal bytea not null,
    listener text collate "C" not null,
    events   bigint not null,
    heard    bigint not null,
    failures bigint not null,
    due_at   bigint not null,
    primary key (proposal, listener)
);
create index due on contract_runtime.backlogs (listener, due_at);

-- It runs with its owner's rights, since a role that may change proposals need have none on the feed.
-- A change updates a backlog that exists, so that whoever settles it at the same moment waits and sees the new count.
create function contract_runtime.keep_backlogs() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if tg_table_name = 'listeners' then
        delete from contract_runtime.backlogs where listener = old.name;
    elsif tg_table_name = 'backlogs' then
        delete from contract_runtime.backlogs where proposal = new.proposal and listener || '' = new.listener;
    elsif tg_op = 'DELETE' then
        delete from contract_runtime.backlogs where proposal = old.id;
    elsif exists (select from contract_runtime.listeners) then
        insert into contract_runtime.backlogs
        select new.id, name, trail.length, greatest(trail.length - 1, 0), 0, contract_runtime.clock()
        from contract_runtime.listeners,
            (select count(*) as length from contract_runtime.events where proposal = new.number) as trail
        order by name
        on conflict (proposal, listener) do update set events = excluded.events;
    end if;
    return null;
end $$;

create trigger announced after insert or update of revision or delete on contract_runtime.proposals
    for each row execute function contract_runtime.keep_backlogs();
create trigger settled after update of heard on contract_runtime.backlogs
    for each row when (new.heard >= new.events) execute function contract_runtime.keep_backlogs();
create trigger unsubscribed after delete on contract_runtime.listeners
    for each row execute function contract_runtime.keep_backlogs();
revoke execute on function contract_runtime.keep_backlogs from public;

-- Quotas. An amount is `high * 2^32 + low`, and each half has a running total.
create table contract_runtime.spends (
    name       bytea not null,
    at         bigint not null,
    position   bigint not null,
    proposal   bytea not null,
    high       bigint not null,
    low        bigint not null,
    total_high bigint not null,
    total_low  bigint not null,
    kept_until bigint not null,
    constraint in_order primary key (name, at, position)
);
create index spent_by on contract_runtime.spends (proposal);
create index kept on contract_runtime.spends (kept_until);

create table contract_runtime.grants (
    id         bytea primary key,
    revision   bigint not null,
    tenant     bytea not null,
    scope      bytea not null,
    expires_at bigint not null,
    text       text not null,
    seal       text not null
);
create index granted on contract_runtime.grants (tenant, scope, expires_at);
create index expiring on contract_runtime.grants (expires_at);

-- Everyone locks names in ascending order, and before the proposal's row, so nobody deadlocks.
create function contract_runtime.lock_name(quota bytea) returns boolean language plpgsql volatile as $$
begin
    perform pg_advisory_xact_lock(1668576819, ('x' || encode(substr(quota, 1, 4), 'hex'))::bit(32)::integer);
    return true;
end $$;

create function contract_runtime.has_room(quota bytea, span bigint, room_high bigint, room_low bigint)
returns boolean language plpgsql volatile as $$
declare
    opening bigint := contract_runtime.clock() - span;
begin
    return not exists (
        select from
            (select * from contract_runtime.spends where name = quota and at > opening
                order by at, position limit 1) as oldest,
            (select * from contract_runtime.spends where name = quota
                order by at desc, position desc limit 1) as newest
        where (newest.total_high - oldest.total_high + oldest.high - room_high)::numeric * 4294967296
            + (newest.total_low - oldest.total_low + oldest.low - room_low) > 0
    );
end $$;

create function contract_runtime.add_spend(
    spender bytea, quota bytea, amount_high bigint, amount_low bigint, kept_for bigint
) returns boolean language plpgsql volatile as $$
declare
    newest contract_runtime.spends;
    moment bigint;
begin
    select * into newest from contract_runtime.spends where name = quota order by at desc, position desc limit 1;
    moment := greatest(contract_runtime.clock(), newest.at);
    insert into contract_runtime.spends values (
        quota, moment, coalesce(newest.position, 0) + 1, spender, amount_high, amount_low,
        coalesce(newest.total_high, 0) + amount_high, coalesce(newest.total_low, 0) + amount_low,
        greatest(moment + kept_for, newest.kept_until)
    );
    return true;
end $$;

create function contract_runtime.give_back(bytea, bigint, text, bigint, bigint, text, text, text)
returns boolean language plpgsql volatile as $$
declare
    spend contract_runtime.spends;
begin
    for spend in
        select * from (select * from contract_runtime.spends where proposal = $1 offset 0) as own order by name
    loop
        perform contract_runtime.lock_name(spend.name);
    end loop;
    if not contract_runtime.replace_row($1, $2, $3, $4, $5, $6, $7, $8) then
        return false;
    end if;
    for spend in delete from contract_runtime.spends where proposal = $1 returning * loop
        update contract_runtime.spends set total_high = total_high - spend.high, total_low = total_low - spend.low
        where name = spend.name and (at, position) > (spend.at, spend.position);
    end loop;
    return true;
end $$;

-- Gives the larger of the numbers of spends and grants that it deleted.
create function contract_runtime.prune_quotas(moment bigint, most bigint) returns bigint
language plpgsql volatile as $$
declare
    old_spends bigint;
    old_grants bigint;
begin
    -- A role that serves only plain approvals need have no rights on these tables.
    if not has_table_privilege('contract_runtime.spends', 'delete') then
        return 0;
    end if;
    delete from contract_runtime.spends where ctid = any (array(
        select ctid from contract_runtime.spends where kept_until <= moment
        order by kept_until limit most for update skip locked
    ));
    get diagnostics old_spends = row_count;
    delete from contract_runtime.grants where id = any (array(
        select id from contract_runtime.grants where expires_at <= moment
        order by expires_at limit most for update skip locked
    ));
    get diagnostics old_grants = row_count;
    return greatest(old_spends, old_grants);
end $$;

-- Each role gets the rights on the new tables that it has on `proposals`.
do $$
declare
    held record;
begin
    for held in
        select privilege_type, case grantee when 0 then 'public' else grantee::regrole::text end as holder
        from pg_catalog.pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
        where oid = 'contract_runtime.proposals'::regclass
            and privilege_type in ('SELECT', 'INSERT', 'UPDATE', 'DELETE')
    loop
        execute format(
            'grant %s on contract_runtime.listeners, contract_runtime.backlogs, contract_runtime.spends, '
            'contract_runtime.grants to %s', held.privilege_type, held.holder
        );
    end loop;
end $$;

-- Last, since its lock keeps other processes from connecting.
alter table contract_runtime.ledger add column additions bigint not null default 0;
