CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, job TEXT, grade TEXT, referrer_id INTEGER REFERENCES customer, rating INTEGER);
INSERT INTO customer VALUES
  (1, 'Gülşen', 'İzmir', 'İnşaat Mühendisi', 'A+', NULL, 5), (2, 'Gülsen', 'İzmir', 'Kıdemli İnşaat Teknikeri', 'B', 1, NULL),
  (3, 'Işıl', 'Ankara', 'Saha inşaat şefi', 'B', 1, 3), (4, 'O''Neil', 'Muğla', 'İNŞAAT İŞÇİSİ', 'C', 2, 4),
  (5, 'Can', 'MUĞLA', 'Şoför', 'C', NULL, 2);
CREATE TABLE product (id INTEGER PRIMARY KEY, title TEXT, price REAL, duration_ms INTEGER);
INSERT INTO product VALUES (1, 'pen', 2.5, 200000), (2, 'ink', 10, 400000), (3, 'pad', 4, 90000);
CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer, total INTEGER, status TEXT, created_at TEXT, due_date TEXT);
INSERT INTO invoice VALUES
  (1, 1, 300, 'open', '2026-01-05 09:30:00', '2026-02-05'), (2, 1, 500, 'void', '2026-01-31 17:00:00', '2026-02-28'),
  (3, 3, 120, 'open', '2026-03-02 11:15:00', '2026-04-02');
CREATE TABLE invoice_line (id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoice, product_id INTEGER REFERENCES product, quantity INTEGER);
INSERT INTO invoice_line VALUES (1, 1, 1, 2), (2, 1, 2, 3), (3, 1, 3, 1), (4, 2, 1, 4), (5, 3, 2, 1);
CREATE TABLE payment (id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoice, amount TEXT, paid_on TEXT);
INSERT INTO payment VALUES (1, 1, '1.250,50', '15.01.2026'), (2, 1, '99,90', '03.02.2026'), (3, 2, '51.459,72', '28.12.2025'), (4, 3, '7,00', '20.03.2026');
CREATE TABLE shipment (id INTEGER PRIMARY KEY, invoice_id INTEGER REFERENCES invoice, weight REAL);
INSERT INTO shipment VALUES (1, 1, 1.5), (2, 3, 2.5);
CREATE TABLE budget (department TEXT, "2023" INTEGER, "2024" INTEGER);
INSERT INTO budget VALUES ('Satış', 100, 150), ('Depo', 40, 90);
CREATE TABLE product_bak (id INTEGER PRIMARY KEY, title TEXT, price REAL, duration_ms INTEGER);
INSERT INTO product_bak VALUES (1, 'pen', 2, 200000);
