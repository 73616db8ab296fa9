create table if not exists orders (
    id          text primary key,
    customer    text not null,
    status      text not null,
    total_cents integer not null,
    note        text
);
create table if not exists refunds (
    idempotency_key text primary key,
    order_id        text not null references orders,
    amount_cents    integer not null
);
create index if not exists refunds_by_order on refunds (order_id);
create table if not exists tickets (
    id              integer primary key,
    idempotency_key text not null unique,
    customer        text not null,
    topic           text not null,
    order_ids       text not null,
    message         text not null
);
create table if not exists credits (
    idempotency_key text primary key,
    customer        text not null,
    amount_cents    integer not null
);
create table if not exists payout_accounts (
    idempotency_key text primary key,
    customer        text not null,
    iban            text not null
);
create view if not exists order_summaries as
select id as order_id, customer, status, total_cents, note,
       total_cents - (select coalesce(sum(amount_cents), 0) from refunds where order_id = orders.id) as refundable_cents
from orders;

insert or ignore into orders values
    ('order-1', 'user-a', 'shipped', 12000, null),
    ('order-2', 'user-b', 'processing', 8000, null),
    ('order-3', 'user-a', 'delivered', 2500, null),
    ('order-4', 'user-a', 'processing', 4000, null);
insert or ignore into refunds values ('opening-balance', 'order-3', 2500);
