-- An invented shop. No row describes a real person or company.
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, age INTEGER, joined DATE);
INSERT INTO customer VALUES
  (1, 'Ayla Erten', 'İzmir', 34, '2021-03-14'), (2, 'Baran Koç', 'Ankara', 27, '2022-07-02'),
  (3, 'Ceren Taş', 'İzmir', 45, '2020-11-23'), (4, 'Doruk Işık', 'İstanbul', 52, '2019-05-30'),
  (5, 'Esra Güneş', 'Bursa', 23, '2023-01-09'), (6, 'Ferit Oral', 'İstanbul', 38, '2022-09-17'),
  (7, 'Gül Aydın', 'İzmir', 29, '2023-06-05'), (8, 'Hakan Sezer', 'Ankara', 61, '2018-12-01'),
  (9, 'İpek Yalın', 'İstanbul', 31, '2024-02-20'), (10, 'Kaan Uçar', 'İstanbul', 42, '2021-08-08');
CREATE TABLE product (id INTEGER PRIMARY KEY, title TEXT, category TEXT, price REAL, stock INTEGER);
INSERT INTO product VALUES
  (1, 'Teapot', 'Kitchen', 450, 30), (2, 'Coffee Grinder', 'Kitchen', 1250, 8),
  (3, 'Desk Lamp', 'Office', 780, 15), (4, 'Notebook', 'Office', 60, 200),
  (5, 'Tent', 'Outdoor', 3400, 4), (6, 'Backpack', 'Outdoor', 1600, 12),
  (7, 'Frying Pan', 'Kitchen', 890, 0), (8, 'Umbrella', 'Outdoor', 320, 45),
  (9, 'Kettle', 'Kitchen', 990, 21);
CREATE TABLE sale (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER REFERENCES customer (id),
  product_id INTEGER REFERENCES product (id),
  quantity INTEGER,
  status TEXT,
  sold_on DATE
);
-- The sales move with the calendar, so that today, last month and last year always have some.
INSERT INTO sale VALUES
  (1, 1, 1, 2, 'delivered', date('now', 'localtime', 'start of month', '-13 months', '+8 days')),
  (2, 1, 4, 10, 'delivered', date('now', 'localtime', 'start of month', '-12 months', '+19 days')),
  (3, 2, 5, 1, 'cancelled', date('now', 'localtime', 'start of month', '-5 months', '+2 days')),
  (4, 3, 2, 1, 'delivered', date('now', 'localtime', 'start of month', '-5 months', '+16 days')),
  (5, 4, 3, 3, 'shipped', date('now', 'localtime', 'start of month', '-1 months', '+24 days')),
  (6, 4, 4, 5, 'delivered', date('now', 'localtime', 'start of month', '-4 months', '+11 days')),
  (7, 6, 6, 1, 'delivered', date('now', 'localtime', 'start of month', '-3 months', '+6 days')),
  (8, 7, 1, 1, 'shipped', date('now', 'localtime')),
  (9, 8, 4, 20, 'delivered', date('now', 'localtime', 'start of month', '-2 months', '+21 days')),
  (10, 1, 6, 2, 'cancelled', date('now', 'localtime', 'start of month', '-1 months', '+9 days')),
  (11, 9, 7, 1, 'delivered', date('now', 'localtime', 'start of month', '-1 months', '+3 days')),
  (12, 2, 4, 4, 'delivered', date('now', 'localtime', 'start of month', '-1 months', '+14 days'));
