--
-- PostgreSQL database dump
--

\restrict WdzdQxiwmybBGuBaQoEfQ9FLKHNewagZbyuuTPHZkPh1nUvlWNUPHw0J8x63Zug

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: contract_runtime; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA contract_runtime;


--
-- Name: add_row(bytea, bigint, text, bytea, bytea, bytea, bytea, bytea, bigint, bigint, bigint, text, text, text, text, text); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.add_row(bytea, bigint, text, bytea, bytea, bytea, bytea, bytea, bigint, bigint, bigint, text, text, text, text, text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
begin
    with stored as (
        insert into contract_runtime.proposals (id, revision, state, tenant, principal, call, target, effect,
            created_at, changed_at, lapses_at, arguments, terms, progress, seal)
        values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) returning number
    )
    insert into contract_runtime.events (proposal, event) select number, $16 from stored;
    return found;
end $_$;


--
-- Name: add_spend(bytea, bytea, bigint, bigint, bigint); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.add_spend(spender bytea, quota bytea, amount_high bigint, amount_low bigint, kept_for bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: clock(); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.clock() RETURNS bigint
    LANGUAGE sql
    AS $$
    select (extract(epoch from clock_timestamp()) * 1000000)::bigint
$$;


--
-- Name: count_open(bytea, bigint); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.count_open(asker bytea, moment bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
begin
    perform pg_advisory_xact_lock(1668576818, ('x' || encode(substr(asker, 1, 4), 'hex'))::bit(32)::integer);
    return (
        select count(*) from contract_runtime.proposals
        where principal = asker and state in ('pending', 'approved') and lapses_at > moment
    );
end $$;


--
-- Name: give_back(bytea, bigint, text, bigint, bigint, text, text, text); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.give_back(bytea, bigint, text, bigint, bigint, text, text, text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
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
end $_$;


--
-- Name: has_room(bytea, bigint, bigint, bigint); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.has_room(quota bytea, span bigint, room_high bigint, room_low bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: in_time(bigint); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.in_time(deadline bigint) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
    if contract_runtime.clock() >= deadline then
        raise exception 'the change came too late' using errcode = 'CR001';
    end if;
    return true;
end $$;


--
-- Name: keep_backlogs(); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.keep_backlogs() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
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


--
-- Name: lock_name(bytea); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.lock_name(quota bytea) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
begin
    perform pg_advisory_xact_lock(1668576819, ('x' || encode(substr(quota, 1, 4), 'hex'))::bit(32)::integer);
    return true;
end $$;


--
-- Name: prune_quotas(bigint, bigint); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.prune_quotas(moment bigint, most bigint) RETURNS bigint
    LANGUAGE plpgsql
    AS $$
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


--
-- Name: replace_row(bytea, bigint, text, bigint, bigint, text, text, text); Type: FUNCTION; Schema: contract_runtime; Owner: -
--

CREATE FUNCTION contract_runtime.replace_row(bytea, bigint, text, bigint, bigint, text, text, text) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
begin
    with changed as (
        update contract_runtime.proposals
        set revision = $2, state = $3, changed_at = $4, lapses_at = $5, progress = $6, seal = $7
        where id = $1 and revision = $2 - 1 returning number
    )
    insert into contract_runtime.events (proposal, event) select number, $8 from changed;
    return found;
end $_$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: backlogs; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.backlogs (
    proposal bytea NOT NULL,
    listener text NOT NULL COLLATE pg_catalog."C",
    events bigint NOT NULL,
    heard bigint NOT NULL,
    failures bigint NOT NULL,
    due_at bigint NOT NULL
);


--
-- Name: events; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.events (
    proposal bigint NOT NULL,
    "position" bigint NOT NULL,
    event text NOT NULL
);


--
-- Name: events_position_seq; Type: SEQUENCE; Schema: contract_runtime; Owner: -
--

ALTER TABLE contract_runtime.events ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME contract_runtime.events_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: grants; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.grants (
    id bytea NOT NULL,
    revision bigint NOT NULL,
    tenant bytea NOT NULL,
    scope bytea NOT NULL,
    expires_at bigint NOT NULL,
    text text NOT NULL,
    seal text NOT NULL
);


--
-- Name: ledger; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.ledger (
    id bytea NOT NULL,
    version bigint NOT NULL,
    additions bigint DEFAULT 0 NOT NULL
);


--
-- Name: listeners; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.listeners (
    name text NOT NULL COLLATE pg_catalog."C"
);


--
-- Name: proposals; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.proposals (
    number bigint NOT NULL,
    id bytea NOT NULL,
    revision bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    tenant bytea NOT NULL,
    principal bytea NOT NULL,
    call bytea NOT NULL,
    target bytea NOT NULL,
    effect bytea NOT NULL,
    created_at bigint NOT NULL,
    changed_at bigint NOT NULL,
    lapses_at bigint,
    arguments text NOT NULL,
    terms text NOT NULL,
    progress text NOT NULL,
    seal text NOT NULL
);


--
-- Name: proposals_number_seq; Type: SEQUENCE; Schema: contract_runtime; Owner: -
--

ALTER TABLE contract_runtime.proposals ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME contract_runtime.proposals_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: spends; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.spends (
    name bytea NOT NULL,
    at bigint NOT NULL,
    "position" bigint NOT NULL,
    proposal bytea NOT NULL,
    high bigint NOT NULL,
    low bigint NOT NULL,
    total_high bigint NOT NULL,
    total_low bigint NOT NULL,
    kept_until bigint NOT NULL
);


--
-- Data for Name: backlogs; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.backlogs (proposal, listener, events, heard, failures, due_at) FROM stdin;
\\x3b6a0eba0add0c7d9c26056bc9901621	golden	2	0	0	1798525888042181
\\x550fd66fdc6e212f1b6d085bbb7dddc4	golden	2	0	0	1798525888114826
\\x90dcccfdc68b6edb1e4280d741ea661a	golden	2	0	0	1798525888178206
\\x34b742074904763d66966258b83affc8	golden	2	0	0	1798525888250045
\\x938e24ef32b0adb6a3d9296c4cb26331	golden	1	0	0	1798525888322092
\\x29205153d0c69fd0931d48dcc1ba8ea9	golden	2	0	0	1798525888349587
\\x00b361158cec2e6c204ad2038c975138	golden	2	0	0	1798525888653582
\.


--
-- Data for Name: events; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.events (proposal, "position", event) FROM stdin;
1	1	{"at":1798525887999787,"state":"running","cause":"allowed","actor":{"id":"allowance: small refunds","tenant":"acme","rule":true},"note":null}
1	2	{"at":1798525888085377,"state":"succeeded","cause":"finished","actor":null,"note":null}
2	3	{"at":1798525888098912,"state":"running","cause":"allowed","actor":{"id":"allowance: small refunds","tenant":"acme","rule":true},"note":null}
2	4	{"at":1798525888148592,"state":"not_applied","cause":"finished","actor":null,"note":"The bank said no."}
3	5	{"at":1798525888169986,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
3	6	{"at":1798525888205191,"state":"pending","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":"Fine by me."}
4	7	{"at":1798525888228308,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
4	8	{"at":1798525888264912,"state":"stale","cause":"amended","actor":{"id":"manager","tenant":"acme"},"note":"replaced by 938e24ef32b0adb6a3d9296c4cb26331"}
5	9	{"at":1798525888271092,"state":"pending","cause":"amended","actor":{"id":"manager","tenant":"acme"},"note":"A person changed the request, so it needs a new approval."}
6	10	{"at":1798525888345557,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
6	11	{"at":1798525888371186,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
7	12	{"at":1798525888637552,"state":"running","cause":"allowed","actor":{"id":"grant: 29205153d0c69fd0931d48dcc1ba8ea9 by manager","tenant":"acme","rule":true},"note":null}
7	13	{"at":1798525888719661,"state":"succeeded","cause":"finished","actor":null,"note":null}
\.


--
-- Data for Name: grants; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.grants (id, revision, tenant, scope, expires_at, text, seal) FROM stdin;
\\x29205153d0c69fd0931d48dcc1ba8ea9	1	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\x18217faea0389d66448f39be4268f3e931e100440e16c2690f7adfc32c7f7aaa	17566525888369714	{"format":1,"principal":{"id":"customer","tenant":"acme"},"tool":"refund","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":null,"uses":2,"despite_untrusted":false,"repeats_are_harmless":false,"made":{"by":{"id":"manager","tenant":"acme"},"at":1798525888369714,"note":""},"revoked":null}	test.q2wGOH0PyKv8uoOk7s5Bk3dLyi4bAOIVfPKCQZ7s5aU
\.


--
-- Data for Name: ledger; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.ledger (id, version, additions) FROM stdin;
\\x377e9af7298d4fad9cfa1fb62c3fd6ee	1	1
\.


--
-- Data for Name: listeners; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.listeners (name) FROM stdin;
golden
\.


--
-- Data for Name: proposals; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.proposals (number, id, revision, state, tenant, principal, call, target, effect, created_at, changed_at, lapses_at, arguments, terms, progress, seal) FROM stdin;
1	\\x3b6a0eba0add0c7d9c26056bc9901621	2	succeeded	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x1cda0586f173076a446cc81ad8599e934081a00ae99a4c62663ebbfdb4cf8708	\\xcedc2a7628bd2b22a33c7f9f166c19184e96bbe8d7ba0ed8ffa55d97dab9be81	\\x9c9e864d24ba5edffb3db6d6b3b16a1b82e7c1c7453537a666b5100e119158f6	1798525887999787	1798525888085377	\N	{"cents":40,"order":"allowed"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"allowed","summary":"Refund 40 cents on allowed","repeat_of":null,"rules":{"need":{"allowance":[{"quota":{"name":"small refunds","most":1500,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":40}]},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":40}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":{"approver":{"id":"allowance: small refunds","tenant":"acme","rule":true},"expires_at":17566525887999787,"signature":"test.RuIm8URNMr-4vnVexXQi3Kv_Thw7hQTFncZu-zqJ5-Q"},"attempt":{"id":"917eff4a36f9fd1ccce4a9efca365d30322529ab7fef4449481c6b35c169959e","grace_ends_at":null},"result":{"json":"\\"40 cents on allowed\\"","parts":[]},"reason":null,"authority":"allowance"}	test.Yt6_dn9JuJd4qijHEJa5KILOCZE9mvFHRdJJCC31MPg
2	\\x550fd66fdc6e212f1b6d085bbb7dddc4	2	not_applied	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\xac5da273ddd18ef09e98f226f7b2fdf28a3315353ac4d0639687ed2e86568db1	\\x370905c95af680c7c433e27d092572627bbb77d74a9ac802eb1f441f0eaf2b52	\\xb52861438d169e7bcfd00b59193f33ffefd9d52cddfc7d978da4e441a2f15318	1798525888098912	1798525888148592	\N	{"cents":7,"order":"declined"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"declined","summary":"Refund 7 cents on declined","repeat_of":null,"rules":{"need":{"allowance":[{"quota":{"name":"small refunds","most":1500,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":7}]},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":7}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":{"approver":{"id":"allowance: small refunds","tenant":"acme","rule":true},"expires_at":17566525888098912,"signature":"test.HgLXEF5nonXDZzlry6L6QhUxKJWoTT8zrJrb90wLBR8"},"attempt":{"id":"6caf1f623e3aeed436a3b9c644d602b9d4236f45ebf31c786145ead9b15ee308","grace_ends_at":null},"result":null,"reason":"The bank said no.","authority":"allowance"}	test.T8opHpVUXwvgklQvl8ZVQ2H6wjuL81mq7mqCwgHvw_8
3	\\x90dcccfdc68b6edb1e4280d741ea661a	2	pending	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x48baf9654a38d529c88498e6f4fb12a15fdf89dc17f80988285d053e0cd1e90b	\\xbee631b0574aafcc88e0391c056585a080197dc51f7e3859234a58e7e6b29660	\\xf7256c30f3f4ff839a1a2f98b94cda5cc3f1208e8011caa8b29401e2a1047946	1798525888169986	1798525888169986	17566525888169986	{"cents":500,"order":"one vote of two"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"one vote of two","summary":"Refund 500 cents on one vote of two","repeat_of":null,"rules":{"need":{"people":2},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":500}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":null,"attempt":null,"result":null,"reason":null,"votes":[{"id":"manager","tenant":"acme"}]}	test.WUCtAxq6LqTq08bkQX2nJuH4lCf2aN-bSpi78ggSXhc
4	\\x34b742074904763d66966258b83affc8	2	stale	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x3785161f08f9b6627d4601616c1dbdd8df431aedb46da3ba5e1f4a9dfb7820a0	\\xf4d6c7f735f67b2ba3e053cede3f5b6b7bd08958a57194f702ad8ff588d498e8	\\xbdd702bd4381a6965e246e21f603664a08f1c163969f8cab8aa5483a76423e16	1798525888228308	1798525888264912	\N	{"cents":400,"order":"amended"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"amended","summary":"Refund 400 cents on amended","repeat_of":null,"rules":{"need":{"people":1},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":400}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":null,"attempt":null,"result":null,"reason":null,"successor":"938e24ef32b0adb6a3d9296c4cb26331"}	test.1i5Kd2gqp9Jcnf4UliqgsuxEZqFkRnp1ZoO03i5Zhc4
5	\\x938e24ef32b0adb6a3d9296c4cb26331	1	pending	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x3785161f08f9b6627d4601616c1dbdd8df431aedb46da3ba5e1f4a9dfb7820a0	\\xf4d6c7f735f67b2ba3e053cede3f5b6b7bd08958a57194f702ad8ff588d498e8	\\x41d877330270a158973f4a5c75b58f470067e1a7e8eae8361a0b65c5ea8756dc	1798525888271092	1798525888271092	17566525888271092	{"cents":350,"order":"amended"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"amended","summary":"Refund 350 cents on amended","repeat_of":null,"rules":{"need":{"people":1},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":350}]},"amendment":{"replaces":"34b742074904763d66966258b83affc8","by":{"id":"manager","tenant":"acme"},"original":"{\\"cents\\":400,\\"order\\":\\"amended\\"}"},"background":{"why":"amended","trusted_history":true,"calls_again":true}}	{"format":2,"approval":null,"attempt":null,"result":null,"reason":null}	test.S_WmdQi6rYP2gZLA_DuGEkGFylCQYe3lNx2QcSvJstA
6	\\x29205153d0c69fd0931d48dcc1ba8ea9	2	approved	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\xef0c8c06c135bd6ecfdf0add16f94c769229f5b06ea7fe0940c267d78eb19344	\\x5cea3a1cdd4f12d30309d18daca59515fd726531dc04cf224158be78244ea783	\\x5529d7d28e56c5b0fa06007b11a9ca32738fce50f76350b36a84a6c6e62c4cee	1798525888345557	1798525888371186	17566525888371186	{"cents":200,"order":"granted"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"granted","summary":"Refund 200 cents on granted","repeat_of":null,"rules":{"need":{"people":1},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":200}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566525888371186,"signature":"test.qJPqsWV0z-BiUVxJrkEZUROqQVwMT5LAJnBL7CRKAu4"},"attempt":null,"result":null,"reason":null}	test.POAA2QcDUwctlAlx5iZd48Q1kcUpbH9DpZdwIHm9ayg
7	\\x00b361158cec2e6c204ad2038c975138	2	succeeded	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x0f392dfc73e8fc96bbb5cb6a6f05da25ed02395c4cdb10eb376285ff9fd5b3a7	\\x5ef8c4e82c4dc851d77b707cb42ecbdbe12ba8df1129408e0ec6549dac7c67fe	\\x385339da7bda11ad8c18136e4f1105232254a55ef93193bb55a7900d60d82813	1798525888637552	1798525888719661	\N	{"cents":150,"order":"by the grant"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"refund","version":"1","fingerprint":"59f11efde2becb8cbef9e3646d1bc74e8473b489b5812531ee844feaf5e24209","target":"by the grant","summary":"Refund 150 cents on by the grant","repeat_of":null,"rules":{"need":{"people":1},"ceiling":[{"quota":{"name":"all refunds","most":3000,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":150}]},"background":{"trusted_history":true,"calls_again":true}}	{"format":2,"approval":{"approver":{"id":"grant: 29205153d0c69fd0931d48dcc1ba8ea9 by manager","tenant":"acme","rule":true},"expires_at":17566525888637552,"signature":"test.KzH5BnLT2ZA-BduzydoDrz_fiPAY3GtNGLs1wUlzI6k"},"attempt":{"id":"14df745620a749a3ec8a84e0df3ffdfe48c647353b0180db74093eba23600e45","grace_ends_at":null},"result":{"json":"\\"150 cents on by the grant\\"","parts":[]},"reason":null,"authority":{"grant":{"id":"29205153d0c69fd0931d48dcc1ba8ea9","spend":[{"quota":{"name":"29205153d0c69fd0931d48dcc1ba8ea9","most":2,"window_micros":15768000000000000,"despite_untrusted":false,"repeats_are_harmless":false},"amount":1}]}}}	test.G-dCz6JZezXYdkuMf0UukAYHayQ8Z_yXQi0jQ66hK1I
\.


--
-- Data for Name: spends; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.spends (name, at, "position", proposal, high, low, total_high, total_low, kept_until) FROM stdin;
\\x94d2c01777024651a8bbfc5a8de78f1df000f56bda69afc1a20988efa6ead097	1798525888042802	1	\\x3b6a0eba0add0c7d9c26056bc9901621	0	40	0	40	17566525888042802
\\xe499c8ca1906d9f2c352ca8d5fa924aa4b166ce0787cbe834701814cec582239	1798525888043117	1	\\x3b6a0eba0add0c7d9c26056bc9901621	0	40	0	40	17566525888043117
\\xce4d92f57229506fc60a7f802b81c9b5c71f69b44f0556ca9a49470629ac199a	1798525888653661	1	\\x00b361158cec2e6c204ad2038c975138	0	1	0	1	17566525888653661
\\xe499c8ca1906d9f2c352ca8d5fa924aa4b166ce0787cbe834701814cec582239	1798525888653697	2	\\x00b361158cec2e6c204ad2038c975138	0	150	0	190	17566525888653697
\.


--
-- Name: events_position_seq; Type: SEQUENCE SET; Schema: contract_runtime; Owner: -
--

SELECT pg_catalog.setval('contract_runtime.events_position_seq', 13, true);


--
-- Name: proposals_number_seq; Type: SEQUENCE SET; Schema: contract_runtime; Owner: -
--

SELECT pg_catalog.setval('contract_runtime.proposals_number_seq', 7, true);


--
-- Name: backlogs backlogs_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.backlogs
    ADD CONSTRAINT backlogs_pkey PRIMARY KEY (proposal, listener);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (proposal, "position");


--
-- Name: grants grants_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);


--
-- Name: spends in_order; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.spends
    ADD CONSTRAINT in_order PRIMARY KEY (name, at, "position");


--
-- Name: ledger ledger_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);


--
-- Name: listeners listeners_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.listeners
    ADD CONSTRAINT listeners_pkey PRIMARY KEY (name);


--
-- Name: proposals proposals_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);


--
-- Name: by_call; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_call ON contract_runtime.proposals USING btree (call, ((state || ''::text)), created_at, id) WHERE (state <> ALL (ARRAY['approved'::text, 'running'::text]));


--
-- Name: by_lapse; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_lapse ON contract_runtime.proposals USING btree (tenant, state, lapses_at, id, created_at) WHERE ((lapses_at + 0) IS NOT NULL);


--
-- Name: by_lifetime; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_lifetime ON contract_runtime.proposals USING btree (tenant, (((lapses_at / 2) - (created_at / 2)))) WHERE (state = 'pending'::text);


--
-- Name: by_principal; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_principal ON contract_runtime.proposals USING btree (principal, ((state || ''::text)), created_at, id) WHERE (state <> ALL (ARRAY['approved'::text, 'running'::text]));


--
-- Name: by_target; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_target ON contract_runtime.proposals USING btree (tenant, split_part(substr((terms COLLATE "C"), strpos(terms, '"target":"'::text), 200), '","'::text, 1), ((state || ''::text)), created_at, id) WHERE (state <> ALL (ARRAY['approved'::text, 'running'::text]));


--
-- Name: by_tool; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX by_tool ON contract_runtime.proposals USING btree (tenant, split_part(substr((terms COLLATE "C"), strpos(terms, '"tool":"'::text), 200), '","'::text, 1), ((state || ''::text)), created_at, id) WHERE (state <> ALL (ARRAY['approved'::text, 'running'::text]));


--
-- Name: due; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX due ON contract_runtime.backlogs USING btree (listener, due_at);


--
-- Name: expiring; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX expiring ON contract_runtime.grants USING btree (expires_at);


--
-- Name: fencing; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE UNIQUE INDEX fencing ON contract_runtime.proposals USING btree (target) WHERE (state = ANY (ARRAY['running'::text, 'uncertain'::text]));


--
-- Name: finished; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX finished ON contract_runtime.proposals USING btree (changed_at) WHERE (state <> ALL (ARRAY['pending'::text, 'approved'::text, 'running'::text, 'uncertain'::text]));


--
-- Name: granted; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX granted ON contract_runtime.grants USING btree (tenant, scope, expires_at);


--
-- Name: kept; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX kept ON contract_runtime.spends USING btree (kept_until);


--
-- Name: lapsing; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX lapsing ON contract_runtime.proposals USING btree (lapses_at, tenant) WHERE (lapses_at IS NOT NULL);


--
-- Name: listed; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX listed ON contract_runtime.proposals USING btree (tenant, state, created_at, id);


--
-- Name: open; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX open ON contract_runtime.proposals USING btree (principal, lapses_at) WHERE (state = ANY (ARRAY['pending'::text, 'approved'::text]));


--
-- Name: open_target; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX open_target ON contract_runtime.proposals USING btree (target, lapses_at) WHERE ((state || ''::text) = ANY (ARRAY['pending'::text, 'approved'::text]));


--
-- Name: refused; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX refused ON contract_runtime.proposals USING btree (call, changed_at) WHERE (state = ANY (ARRAY['denied'::text, 'revoked'::text]));


--
-- Name: refused_target; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX refused_target ON contract_runtime.proposals USING btree (target, changed_at) WHERE ((state || ''::text) = ANY (ARRAY['denied'::text, 'revoked'::text]));


--
-- Name: spent_by; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX spent_by ON contract_runtime.spends USING btree (proposal);


--
-- Name: succeeded; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX succeeded ON contract_runtime.proposals USING btree (effect, changed_at) WHERE (state = 'succeeded'::text);


--
-- Name: unfinished; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE UNIQUE INDEX unfinished ON contract_runtime.proposals USING btree (call) WHERE (state = ANY (ARRAY['pending'::text, 'approved'::text, 'running'::text, 'uncertain'::text]));


--
-- Name: proposals announced; Type: TRIGGER; Schema: contract_runtime; Owner: -
--

CREATE TRIGGER announced AFTER INSERT OR DELETE OR UPDATE OF revision ON contract_runtime.proposals FOR EACH ROW EXECUTE FUNCTION contract_runtime.keep_backlogs();


--
-- Name: backlogs settled; Type: TRIGGER; Schema: contract_runtime; Owner: -
--

CREATE TRIGGER settled AFTER UPDATE OF heard ON contract_runtime.backlogs FOR EACH ROW WHEN ((new.heard >= new.events)) EXECUTE FUNCTION contract_runtime.keep_backlogs();


--
-- Name: listeners unsubscribed; Type: TRIGGER; Schema: contract_runtime; Owner: -
--

CREATE TRIGGER unsubscribed AFTER DELETE ON contract_runtime.listeners FOR EACH ROW EXECUTE FUNCTION contract_runtime.keep_backlogs();


--
-- Name: FUNCTION keep_backlogs(); Type: ACL; Schema: contract_runtime; Owner: -
--

REVOKE ALL ON FUNCTION contract_runtime.keep_backlogs() FROM PUBLIC;


--
-- PostgreSQL database dump complete
--

\unrestrict WdzdQxiwmybBGuBaQoEfQ9FLKHNewagZbyuuTPHZkPh1nUvlWNUPHw0J8x63Zug

