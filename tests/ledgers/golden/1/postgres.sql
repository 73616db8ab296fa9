--
-- PostgreSQL database dump
--

\restrict QbFkPppqpSQ69p06eaTeK54KPvHIQqi4MjpsvEeEQ9P0FMnlKVDKYV0j56B50vQ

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


SET default_tablespace = '';

SET default_table_access_method = heap;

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
-- Name: ledger; Type: TABLE; Schema: contract_runtime; Owner: -
--

CREATE TABLE contract_runtime.ledger (
    id bytea NOT NULL,
    version bigint NOT NULL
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
-- Data for Name: events; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.events (proposal, "position", event) FROM stdin;
1	1	{"at":1798233412748780,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
2	2	{"at":1798233412987867,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
2	3	{"at":1798233413048990,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
3	4	{"at":1798233413315158,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
3	5	{"at":1798233413390326,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
3	6	{"at":1798233413461943,"state":"running","cause":"claimed","actor":{"id":"customer","tenant":"acme"},"note":null}
4	7	{"at":1798233418697275,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
4	8	{"at":1798233418770251,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
4	9	{"at":1798233418833921,"state":"running","cause":"claimed","actor":{"id":"customer","tenant":"acme"},"note":null}
4	10	{"at":1798233418913933,"state":"uncertain","cause":"finished","actor":null,"note":"The bank did not answer."}
5	11	{"at":1798233419136779,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
5	12	{"at":1798233419230785,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
5	13	{"at":1798233419275343,"state":"running","cause":"claimed","actor":{"id":"customer","tenant":"acme"},"note":null}
5	14	{"at":1798233419379464,"state":"succeeded","cause":"finished","actor":null,"note":null}
6	15	{"at":1798233419660941,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
6	16	{"at":1798233419806199,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
6	17	{"at":1798233419860914,"state":"running","cause":"claimed","actor":{"id":"customer","tenant":"acme"},"note":null}
6	18	{"at":1798233419900935,"state":"not_applied","cause":"finished","actor":null,"note":"The bank said no."}
7	19	{"at":1798233420179528,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
7	20	{"at":1798233420254758,"state":"denied","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":"Too much."}
8	21	{"at":1798233420539236,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
8	22	{"at":1798233420598215,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
8	23	{"at":1798233420670479,"state":"revoked","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":"On second thoughts, no."}
9	24	{"at":1798233420950120,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
9	25	{"at":1798233420950120,"state":"expired","cause":"lapsed","actor":null,"note":null}
10	26	{"at":1798233421399953,"state":"pending","cause":"proposed","actor":{"id":"customer","tenant":"acme"},"note":null}
10	27	{"at":1798233421487965,"state":"approved","cause":"decided","actor":{"id":"manager","tenant":"acme"},"note":null}
10	28	{"at":1798233421524101,"state":"running","cause":"claimed","actor":{"id":"customer","tenant":"acme"},"note":null}
10	29	{"at":1798233421606876,"state":"stale","cause":"outdated","actor":null,"note":"it was no longer valid"}
\.


--
-- Data for Name: ledger; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.ledger (id, version) FROM stdin;
\\xe2a11113a92ca4b57f172e8ec448acf3	1
\.


--
-- Data for Name: proposals; Type: TABLE DATA; Schema: contract_runtime; Owner: -
--

COPY contract_runtime.proposals (number, id, revision, state, tenant, principal, call, target, effect, created_at, changed_at, lapses_at, arguments, terms, progress, seal) FROM stdin;
1	\\x7f131fed6308ae27581546e83aa030a4	1	pending	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x2d064fc0136adaf8b14b47e7734e3a6abe2d485d32ed0bdfcb635d881fd3471c	\\xeedc6de20df5eb93444d0c91bc198b58beeae1c8ee909d9cc58a2fcfcf92d0aa	\\xd6c1a36514dda6aa3d59236e8dc3d15367436113f859ba6e04b5c0c9dfeec4f5	1798233412748780	1798233412748780	17566233412748780	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"pending","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"pending","summary":"Send to pending","repeat_of":null}	{"format":1,"approval":null,"attempt":null,"result":null,"reason":null}	test.eJQXm0Jv-H9XjQmVDgPC-gtK0hy4s_JHdP-hRSs1I2I
2	\\xf7481c09213722e5bda480f772dacaed	2	approved	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\xca3306f8175df280c20ffa5a7f006b47bfc37386d56ac3d112cd3f400923cb7d	\\xda3a4822f8f020f609df133868f3a6c79a5460d72074b64e48adb0a67ec6babb	\\xb3f2bdf095b077fbbca75c4004d0caa1e7150a256eb0b421b8f49527768f3cb7	1798233412987867	1798233413048990	17566233413048990	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"approved","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"approved","summary":"Send to approved","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233413048990,"signature":"test.XOGzLG9I63i6zuHtpFzFEbC4bJrsiGdC2joAo5Sj6p8"},"attempt":null,"result":null,"reason":null}	test.S8CLWIWEE_xX6d0R_dQ9NELIFJoB4bJTx2CBAWQtRv8
3	\\xb8c90e772d78be0d94aaa51f9747581b	3	running	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x8f7805029779f7f98003abfedc741a12ec42f4cbdaa070480de33cad83b777f2	\\xb59a7a1e7b7f10e249546a1f85da62618e31aef5e96508b6525675dacaa57b87	\\xe5ddad6402d04481d2a50a8dbbc1c88f7966986f0d97ffeaf0719ece0a14cb16	1798233413315158	1798233413461943	1829769413461943	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"running","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"running","summary":"Send to running","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233413390326,"signature":"test.OmBDMv9IWCTY3KGZaB6JacaKA-a2A07wwkk8gd0x0NY"},"attempt":{"id":"97b52f7ee9f9768ffae2fec271b98044766dc01d290754de977a72b71f89f84c","grace_ends_at":1829769473461943},"result":null,"reason":null}	test.8hNzUE_WSjGU7eqbPN0qOOxv2z3QABvYzYFn-kQYuOI
4	\\x737c517bdc40738f1516b00011fda2cb	4	uncertain	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x15fc1472016903bec393e0da688431ed8adc70ff5afef11402cbd650600cc407	\\x2d9bed1709db4bb0992306afb797291c58d2e96231deebb6886ccc3bc83931ab	\\x29ee5e28e100bc6e517fa24bc2ceb6718e20a1665cbf8674a0755bc965436043	1798233418697275	1798233418913933	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"uncertain","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"uncertain","summary":"Send to uncertain","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233418770251,"signature":"test.bkRbjis6QIzqXsj9boO2XsQe5Pthx2CbMbMMVBeMJoM"},"attempt":{"id":"9ce530f1028b8532387cd424eb7dc6d9734d6cfec42cf2997c9bf1e01a4b285c","grace_ends_at":null},"result":null,"reason":"The bank did not answer."}	test.FHgIiHXv5ivYhMBBRp3S5DYwy3OE8AuPb35a0ttoq3Y
5	\\x3ca6ea2313f96db49056f20b224db5a7	4	succeeded	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x7d8f9a848c23136ce6145e7cc44ceb7fff734568a634bdb9340c738b13241f6f	\\x3217fa225d47af622823f8c673b9a3c041117a2363d1de6c2958cd5b8004c831	\\xc05902b8e257862917c1d99e03f39e819f4006a57aee1c3e98876797b9f30d6d	1798233419136779	1798233419379464	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"succeeded","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"succeeded","summary":"Send to succeeded","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233419230785,"signature":"test.au4ETUS_PQstMAN5NsNyE33HjS56Y3x-Cnf0W1Zdsmg"},"attempt":{"id":"fa5d94824da301949abe01c09aceeadff4720642256bed84e57d03530abb22fa","grace_ends_at":null},"result":{"json":"\\"9007199254740993, Normal, 0.25 Zoë\\\\u0000😀, \\"","parts":[]},"reason":null}	test.IuxigpZYgv-BAxi2S5anHwHOjQ8hIMXs8JYOTMiVkuI
6	\\x92d07d78963bc1fc3d12b8afeddd200d	4	not_applied	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x698976baed782d035ab3b4ef00a251a6c016dc5aaa1dbae0891607bbc095c977	\\xb5a058a411f28f56a341d88e8d4764e2dd3c30073bf9c50986aac998675f9e69	\\x6cf74d1ce5b2be52b3729ba932c58ab4eae132048fd90ae236083f4a75a0aa03	1798233419660941	1798233419900935	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"not_applied","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"not_applied","summary":"Send to not_applied","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233419806199,"signature":"test.Fij6BVfK_EBP3eoSQBDLNcF6qKetwOQ1Hc_OZLNcQoc"},"attempt":{"id":"c5be9b231f5337202b08db5375233480b5a21d18dc8f5d69ddc6f7619ce98eb6","grace_ends_at":null},"result":null,"reason":"The bank said no."}	test.qLFh49OgKA4IGJipE-kJjIZdIoAtjB5N3YQFZmRPpsM
7	\\x82520e62ef0410fc4c644d2b7ea799fb	2	denied	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x638025a4582986d9d91307e60ff91c09b4fb953160b0504e4f25eb0271d99ef1	\\xdb0ec0700d3f66e70349d7f7886fab01f8653c6b4326a844b434f2feaaa75278	\\x058807db30628df48eea002aa8dfe9299529492d51969db16a8108712d11eaab	1798233420179528	1798233420254758	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"denied","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"denied","summary":"Send to denied","repeat_of":null}	{"format":1,"approval":null,"attempt":null,"result":null,"reason":"Too much."}	test.XBFyjno2Q4LLwBUOXZFRH2rwjRIOwQmf-oYEOW3oA-4
8	\\x698c021e54215c6fb0932c844e609141	3	revoked	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x25d487b6e15a6f9970438016c8b210a4c8f788dfa74a675b7999f37a59ef514f	\\x3fe62e38c601580894c6a6cbe8df39b888a6f5ca3d8436e6ff1b210e1ca10836	\\x242ba96630dbf155dc6ea3a64669d6897ce4822597f56c22669ce711186876f3	1798233420539236	1798233420670479	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"revoked","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"revoked","summary":"Send to revoked","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233420598215,"signature":"test.Zw0rKvGPL1qHlrf3pnngKo0Tz1RRi3TRvHbiwHWEJLA"},"attempt":null,"result":null,"reason":"On second thoughts, no."}	test.3U9ZSNA5Bfm0xE2PcBVJ2x8GeU6JE1rfbE-26RIM7jI
9	\\xab2c2a3720825b36e60f3cf372379bba	2	expired	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\x96ce9f9f8eca6a1fc526333a3a7896b0e59de0aef8340b3558c4b6388564a296	\\x9ecbcfc3c250b86aae337202d6e1f0638126aa63216a2d130f1ee6cf57dbe85d	\\x7a017ebe3e23833b33096d3dc1ca9512658eab8fb62f0392db4db1137fc83adc	1798233420950120	1798233420950120	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"expired","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"expired","summary":"Send to expired","repeat_of":null}	{"format":1,"approval":null,"attempt":null,"result":null,"reason":null}	test.F1cYb6NKALzxBMsTOsMiKoI4cKJk2djdWCBGqJwT3TI
10	\\x6bdc4715e8ab2ee804690386b3beedfd	4	stale	\\x60372e7383a6b8ae48b009fedce1111b2be5829e2ac41ddaff27d1292d137b54	\\xe178c5a0656be5b752342c514fe9ee0c2707e04a4531c4c5cc673f74289f20c2	\\xdcd5596c48124ac63d44698e99a11b2099de3bb31a12f344e7c169755e85de6d	\\xff11482c0d8e7129ca722295e94cf645efe366bf4af8af623e2132915ab72f8c	\\x13d12d1c1bb9cac10aacba5c665a97dc7a9e2fbd3d4c71a959fe399d78e5b72d	1798233421399953	1798233421606876	\N	{"account":9007199254740993,"lines":[{"share":0.25,"text":"Zoë\\u0000😀"}],"memo":null,"payee":"stale","speed":"normal"}	{"principal":{"id":"customer","tenant":"acme"},"tool":"transfer","version":"1","fingerprint":"56be44363dcce68d711e8bf27b442668dfef85ae6eebf97b1a7226925b722c7f","target":"stale","summary":"Send to stale","repeat_of":null}	{"format":1,"approval":{"approver":{"id":"manager","tenant":"acme"},"expires_at":17566233421487965,"signature":"test.3-sstDOsmDe7OkYK7n43BbJBJiRZE2B8AbzcVdO0K6o"},"attempt":{"id":"29e4032382a38cccbb55746d9600aec88ce0d7f9b3260311d06a455cbe3e020d","grace_ends_at":null},"result":null,"reason":"it was no longer valid"}	test.7v_7hSj26gkRR1yJxFwhmqbGWoVPZV-M4UZ1t-GhOP4
\.


--
-- Name: events_position_seq; Type: SEQUENCE SET; Schema: contract_runtime; Owner: -
--

SELECT pg_catalog.setval('contract_runtime.events_position_seq', 29, true);


--
-- Name: proposals_number_seq; Type: SEQUENCE SET; Schema: contract_runtime; Owner: -
--

SELECT pg_catalog.setval('contract_runtime.proposals_number_seq', 10, true);


--
-- Name: events events_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (proposal, "position");


--
-- Name: ledger ledger_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);


--
-- Name: proposals proposals_pkey; Type: CONSTRAINT; Schema: contract_runtime; Owner: -
--

ALTER TABLE ONLY contract_runtime.proposals
    ADD CONSTRAINT proposals_pkey PRIMARY KEY (id);


--
-- Name: fencing; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE UNIQUE INDEX fencing ON contract_runtime.proposals USING btree (target) WHERE (state = ANY (ARRAY['running'::text, 'uncertain'::text]));


--
-- Name: finished; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX finished ON contract_runtime.proposals USING btree (changed_at) WHERE (state <> ALL (ARRAY['pending'::text, 'approved'::text, 'running'::text, 'uncertain'::text]));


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
-- Name: refused; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX refused ON contract_runtime.proposals USING btree (call, changed_at) WHERE (state = ANY (ARRAY['denied'::text, 'revoked'::text]));


--
-- Name: succeeded; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE INDEX succeeded ON contract_runtime.proposals USING btree (effect, changed_at) WHERE (state = 'succeeded'::text);


--
-- Name: unfinished; Type: INDEX; Schema: contract_runtime; Owner: -
--

CREATE UNIQUE INDEX unfinished ON contract_runtime.proposals USING btree (call) WHERE (state = ANY (ARRAY['pending'::text, 'approved'::text, 'running'::text, 'uncertain'::text]));


--
-- PostgreSQL database dump complete
--

\unrestrict QbFkPppqpSQ69p06eaTeK54KPvHIQqi4MjpsvEeEQ9P0FMnlKVDKYV0j56B50vQ

