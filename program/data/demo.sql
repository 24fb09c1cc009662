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
  status TEXT
);
INSERT INTO sale VALUES
  (1, 1, 1, 2, 'delivered'), (2, 1, 4, 10, 'delivered'), (3, 2, 5, 1, 'cancelled'),
  (4, 3, 2, 1, 'delivered'), (5, 4, 3, 3, 'shipped'), (6, 4, 4, 5, 'delivered'),
  (7, 6, 6, 1, 'delivered'), (8, 7, 1, 1, 'shipped'), (9, 8, 4, 20, 'delivered'),
  (10, 1, 6, 2, 'cancelled'), (11, 9, 7, 1, 'delivered'), (12, 2, 4, 4, 'delivered');
